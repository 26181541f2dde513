// What, beside the code, differs between two runs.
#pragma once

#include "harness/compare/pairs.h"

// Appends a sentence for each difference between two run records that can move times or errors.
void compare_conditions(const json_t *old, const json_t *new, json_t *sentences);

// The same for two matched sides: their gaps, their runs, and their cases' axes and checks.
void compare_warn_of_pairs(const compare_pairs *pairs, json_t *sentences);

// Appends the text unless it is there, and frees it.
void compare_add_sentence(json_t *sentences, char *text);
