// The options of verify and bench.
#pragma once

#include "harness/cli/command.h"
#include "harness/run/options.h"

// ab takes the first table too, and has its own form of the second.
extern const cli_option cli_case_options[], cli_sweep_options[];

typedef struct {
    run_options options;
    const char *preset;
    int rounds;
    bool in_process;
} cli_settings;

tb_status cli_read_settings(const cli_arguments *arguments, bool timed, cli_settings *settings);

// Adds each --label KEY=VALUE to the object `labels`.
tb_status cli_read_labels(const cli_arguments *arguments, json_t *labels);
