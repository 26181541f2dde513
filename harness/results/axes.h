// The axes of cases, and their values.
#pragma once

#include "harness/results/groups.h"

// "run", "impl", and then every axis that some case has.
tb_texts results_axis_names(results_cases cases);

// The same with all of RESULTS_COMMON_AXES.
tb_texts results_all_axis_names(results_cases cases);

// The different values that the cases have, in order.
tb_value_list results_axis_values(results_cases cases, const char *axis);

// The axes with several values, but for "impl".
tb_texts results_varying_axes(results_cases cases);

// Refuses a name that is no metric and that no case has, and suggests the nearest.
tb_status results_check_column(results_cases cases, const char *name);
