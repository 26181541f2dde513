// Short names for cases, and for what they share.
#pragma once

#include "harness/results/record.h"

// For each benchmark, the axes that tell its cases apart.
tb_options report_label_axes(results_cases cases);

// Such as "lattice/dslash cpu precision=half".
const char *report_label(tb_options label_axes, const results_case *c);

// Cuts text to `most` bytes in its middle.
const char *report_shorten(const char *text, size_t most);

// Such as "rhs 1", or "" for an absent value.
const char *report_setting(const char *axis, tb_value value);

// Those of the `axes` that have one value among the cases, as in "gauge random, rhs 1".
// Those that some cases lack come last, and are marked.
const char *report_settings(results_cases cases, tb_texts axes);

// The same for all axes but those in a comma-separated list.
const char *report_settings_but(results_cases cases, const char *left_out);

// Breaks such a list into lines of about `width` characters.
tb_texts report_wrap(const char *list, size_t width);
