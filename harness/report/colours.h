// The colour of each value of an axis, which no filter changes.
#pragma once

#include "harness/results/record.h"

// A colour for each of the values, counted from 1 as in plots/style.gp, and no two the same. It
// depends on the value, and on what else the `known` cases have, but not on which are drawn.
const int *report_colours_of(const char *axis, tb_value_list values, results_cases known);
