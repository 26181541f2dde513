// The results that report and plot are given, with --where, --baseline and --check applied.
#pragma once

#include "harness/cli/command.h"
#include "harness/figures/recipe.h"
#include "harness/report/picture.h"
#include "harness/results/set.h"

extern const cli_option cli_where_options[], cli_baseline_options[];

tb_status cli_read_results(const cli_arguments *arguments, tb_texts paths, results_set *set);

// Sets the recipe's keys from the options of the same names in a table.
tb_status cli_read_keys(const cli_arguments *arguments, const cli_option *options,
                        figures_recipe *recipe);

// If --out names a picture or a .tex file, and no folder, `pictures` is set to write just that.
tb_status cli_read_picture_file(const cli_arguments *arguments, report_pictures *pictures);

// Refuses a value of the option that is no list of picture formats.
tb_status cli_check_picture_formats(const cli_arguments *arguments, const char *option);

// The path if it is a folder, or else the folder that holds it.
const char *cli_folder_of_results(const char *path);

// A line each, on stdout.
void cli_print_paths(tb_texts paths);

// The exit status of a command whose cases have ended like this.
cli_exit cli_exit_of_cases(results_cases cases);
