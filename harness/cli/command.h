// What a command is, and what the commands share.
#pragma once

#include "harness/api/benchmark.h"
#include "harness/cli/arguments.h"

typedef enum {
    CLI_PASSED = 0,
    CLI_FAILED = 1,       // A check failed, or a case regressed.
    CLI_BAD_INPUT = 2,    // Wrong usage, or a bad file.
    CLI_NOT_RUN = 3,      // A case could not be run, or nothing ran at all.
    CLI_UNTESTABLE = 125, // What `git bisect run` takes for a commit to skip.
} cli_exit;

typedef struct {
    const char *name;
    const char *operands;
    const char *summary;
    const char *details; // For its own --help, or NULL.
    const cli_option *const *options;
    const char *(*choices)(void); // Optional: what a "%s" in an option's help stands for.
    // Optional: what does the job of an option that it lacks, or NULL.
    const char *(*advise)(const char *option);
    bool takes_axes;
    // A failure is printed, and decides the exit status. Otherwise `*exit_status` does.
    tb_status (*run)(const tb_catalogue *catalogue, const cli_arguments *arguments,
                     cli_exit *exit_status);
} cli_command;

extern const cli_command cli_list, cli_verify, cli_bench, cli_selftest, cli_report, cli_plot,
    cli_figures, cli_compare, cli_ab, cli_history, cli_merge, cli_dataset;

// All of those, up to a NULL.
const cli_command *cli_command_at(int i);

// Prints a command's options, and the axes of the benchmarks that its arguments name.
tb_status cli_help(const tb_catalogue *catalogue, const cli_command *command, char **argv);

// For arguments that could not be parsed: fails, and points to what does an unknown option's job.
tb_status cli_refuse_arguments(const tb_catalogue *catalogue, const cli_command *command,
                               tb_texts words);

// The whole program, for a catalogue of benchmarks.
int cli_main(const tb_catalogue *catalogue, int argc, char **argv);
