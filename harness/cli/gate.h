// What compare, ab and history share: the rules, and the ways to give a comparison out.
#pragma once

#include "harness/cli/command.h"
#include "harness/compare/comparison.h"

// How large a change must be. All three commands take these.
extern const cli_option cli_limit_options[];

// What fails the gate, and how it is printed.
extern const cli_option cli_gate_options[];

// The second checks a comparison's --format too.
tb_status cli_read_limits(const cli_arguments *arguments, compare_rules *rules);
tb_status cli_read_rules(const cli_arguments *arguments, compare_rules *rules);

// Prints the comparison. A folder, unless NULL, gets every format and the chart.
tb_status cli_show_comparison(const cli_arguments *arguments, const compare_comparison *comparison,
                              const char *folder);

// `unsound` is the status for results that are cut short, or have no answer in common.
cli_exit cli_exit_of_gate(compare_result result, cli_exit unsound);
