// The values of an axis that a user's text stands for. It may be spelt as tables show it, or as the
// axis's option took it: a range, 8 for 8x8x8x8, fp32 for single, or a model without its defaults.
#pragma once

#include "core/base/value.h"

typedef struct {
    tb_value_list values;
    const char *stray; // The first item of the text that stands for none, or NULL.
} results_meaning;

// `text` is one value or a comma-separated list.
results_meaning results_meaning_of(const char *axis, const char *text, tb_value_list known);

bool results_has_value(tb_value_list values, tb_value value);
