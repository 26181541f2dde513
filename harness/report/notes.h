// The sentences around a table: the machine, and what became of the cases that did not pass.
#pragma once

#include "harness/report/escape.h"
#include "harness/results/set.h"

// Such as "AMD EPYC (2 processors, avx2) and NVIDIA H100". The caller frees it.
char *report_machine(const json_t *run);

// The one value of an axis among the cases that have it, or NULL. See results_axis_values.
json_t *report_sole_value(const json_t *values);

// Such as "gauge random, rhs 1", from two arrays. Nulls are left out. The caller frees it.
char *report_settings(const json_t *names, const json_t *values);

// The same for the axes, from results_axis_values, that have one value, but for those in the list
// `left_out`.
char *report_fixed_settings(json_t *axes, const char *left_out);

// Cuts a line of about `width` characters from the start of such a list, in place.
char *report_take_line(char **rest, size_t width);

// For each failure or error: its reason, its worst entry, and the command that repeats it. Skipped
// cases, and errors that share their reason, get one line between them.
// `cases` are one benchmark's.
void report_print_notes(FILE *out, const results_set *set, const json_t *cases, bool markdown);

// "12 passed, 0 failed, 3 skipped", and the errors if there are any.
void report_print_tally(FILE *out, const json_t *cases);
