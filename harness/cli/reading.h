// The results that report and plot are given, with --where and --baseline applied.
#pragma once

#include "harness/cli/command.h"
#include "harness/results/set.h"

extern const cli_option cli_where_options[], cli_baseline_options[];

// Keeps the cases that meet every --where.
tb_status cli_apply_where(const cli_arguments *arguments, json_t *cases);

// Release the set whatever this returns.
tb_status cli_read_results(const cli_arguments *arguments, results_set *set);

// Appends the names in each comma-separated value of an option, and refuses any that the cases
// lack.
tb_status cli_read_columns(const cli_arguments *arguments, const char *option,
                           const results_set *set, json_t *names);

// The path if it is a folder, or else the folder that holds it. The caller frees it.
char *cli_folder_of_results(const char *path);

// A new sentence that says how a file is cut short, or NULL if it is whole.
json_t *cli_gap_of(const char *path, const json_t *records, bool torn);
