// What, beside the code, differs between two runs.
#pragma once

#include "harness/compare/pairs.h"

// Adds a sentence for each difference between two runs that can move times or errors.
void compare_conditions(const results_run *old, const results_run *new, tb_texts *sentences);

// The same for two matched sides: their gaps, their runs, and their cases' axes and checks.
void compare_warn_of_pairs(const compare_pairs *pairs, tb_texts *sentences);
