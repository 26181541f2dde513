// Which of its checks a case shows as its "error" and "tolerance". It is the same one for all cases
// of a benchmark, so that their errors can be compared.
#pragma once

#include "harness/results/record.h"

// A benchmark's main check is the first of those that most of its cases have.
void results_find_main_checks(results_cases cases);

// Shows the first check whose name contains the text instead. Fails if no case has one.
tb_status results_choose_check(results_cases cases, const char *text);

// The names of the checks that the cases show in a column, which may be none.
tb_texts results_checks_in(results_cases cases, const char *column);
