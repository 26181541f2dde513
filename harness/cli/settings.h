// The options of verify and bench.
#pragma once

#include "harness/cli/command.h"
#include "harness/results/record.h"

// ab takes the first table too, and has its own form of the second.
extern const cli_option cli_case_options[], cli_sweep_options[];

typedef struct {
    results_options options;
    const char *preset;
    bool in_process;
} cli_settings;

tb_status cli_read_settings(const cli_arguments *arguments, bool timed, cli_settings *settings);

// Those of each --label KEY=VALUE.
tb_status cli_read_labels(const cli_arguments *arguments, tb_values **labels);

// As a run record has it.
tb_texts cli_command_line(const cli_command *command, const cli_arguments *arguments);
