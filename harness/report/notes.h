// The sentences around a table: the machine, and what became of the cases that did not pass.
#pragma once

#include "core/base/text.h"
#include "harness/report/escape.h"
#include "harness/results/set.h"

// Such as "AMD EPYC (2 processors, avx2) and NVIDIA H100". The caller frees it.
char *report_machine(const json_t *run);

// The version, machine and date of one of the set's runs, after its name if there are several.
char *report_run_line(const results_set *set, const char *name);

// The machines of all its runs, as one text.
char *report_machines(const results_set *set);

// The one value of an axis among the cases that have it, or NULL. See results_axis_values.
json_t *report_sole_value(const json_t *values);

// Such as "gauge random, rhs 1", from two arrays. Nulls are left out. The caller frees it.
char *report_settings(const json_t *names, const json_t *values);

// The same for the axes, from results_axis_values, that have one value, but for those in the list
// `left_out`.
char *report_fixed_settings(json_t *axes, const char *left_out);

// Cuts a line of about `width` characters from the start of such a list, in place.
char *report_take_line(char **rest, size_t width);

// A new array with a note for each failure: its "text", its "worst" entry, and the "command" that
// repeats it. Skipped cases, and errors that share their reason, get one between them, which counts
// its "cases".
json_t *report_notes(const results_set *set, const json_t *cases);

// "12 passed, 0 failed, 3 skipped", and the errors if there are any.
tb_words report_tally(const json_t *cases);
