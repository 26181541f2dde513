// Choosing cases by conditions such as "precision=single,half". spelling.h reads their values.
#pragma once

#include "harness/results/axes.h"

// Fails, and says what there is, unless some case has each of the condition's values.
tb_status results_check_condition(results_cases cases, const char *condition);

// That failure, for a text that stands for none of the axis's values.
tb_status results_refuse_value(const char *axis, const char *wanted, tb_value_list values);

// The cases that have the axis, with one of the values.
results_cases results_meeting(results_cases cases, const char *condition);

// Those, and the cases to which the axis does not apply, as --mixing does not to a solve in double.
// A benchmark without the axis is left out whole. `known` are the cases before any was left out.
results_cases results_narrow(results_cases cases, results_cases known, const char *condition);

// Checks each condition, and narrows the cases by it. It fails if none is left.
tb_status results_filter(results_cases *cases, tb_texts conditions);
