// What, beside the code, differs between two runs.
#pragma once

#include "core/base/json.h"

// Appends a sentence for each difference between two run records that can move times or errors.
void compare_conditions(const json_t *old, const json_t *new, json_t *sentences);

// Appends the text unless it is there, and frees it.
void compare_add_sentence(json_t *sentences, char *text);
