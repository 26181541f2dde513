// The axes of cases: their values, and choosing cases by them.
#pragma once

#include "harness/results/groups.h"

// "run", "impl", and then every axis that some case has.
tb_texts results_axis_names(results_cases cases);

// The different values that the cases have, in order.
tb_value_list results_axis_values(results_cases cases, const char *axis);

// The axes with several values, but for "impl".
tb_texts results_varying_axes(results_cases cases);

// Keeps the cases that meet a condition such as "precision=single,half". If none does, it fails
// and says what there is.
tb_status results_filter(results_cases *cases, const char *condition);
tb_status results_filter_all(results_cases *cases, tb_texts conditions);

// Refuses a name that is no metric and that no case has, and suggests the nearest.
tb_status results_check_column(results_cases cases, const char *name);
