// Short names for cases: only what tells them from the others of their benchmark.
#pragma once

#include "core/base/json.h"

// A new array of the names of the axes that vary among one benchmark's cases, but for "impl".
// `axes` are from results_axis_values.
json_t *report_varying_axes(json_t *axes);

// A new object from each benchmark's name to such an array.
json_t *report_label_axes(const json_t *cases);

// Such as "lattice/dslash cpu precision=half", cut to `most` characters in its middle.
// The caller frees it.
char *report_label(const json_t *label_axes, const json_t *row, size_t most);

// Cuts text from malloc in the same way, and returns what takes its place.
char *report_shorten(char *text, size_t most);

// A copy of the cases, in which paths lose their folders where that confuses nothing. Each
// keeps the whole name of its run as "source".
json_t *report_without_folders(const json_t *cases);
