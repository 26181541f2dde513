// What compare, ab and history share: the rules, and the ways to give a comparison out.
#pragma once

#include "harness/cli/command.h"
#include "harness/compare/comparison.h"

// How large a change must be. All three commands take these.
extern const cli_option cli_limit_options[];

// What fails the gate, and how it is printed.
extern const cli_option cli_gate_options[];

// Checks the formats too. The rules' patterns belong to the arguments.
tb_status cli_read_rules(const cli_arguments *arguments, compare_rules *rules);

// Compares the sides and prints the result. A folder, unless NULL, gets every format and the chart.
// Release the document whatever this returns.
tb_status cli_run_gate(const cli_arguments *arguments, const compare_rules *rules,
                       const compare_side sides[2], const char *folder, json_t **comparison);
