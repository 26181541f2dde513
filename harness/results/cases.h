// Cases with their rounds pooled: what every table and chart is made from.
//
// A pooled case is a case record. It has the worst status and error of its rounds, "rounds" in
// place of "round", the name of its results in "run", and times and rates from the median round.
// Its "seconds" has each round's median in "rounds".
#pragma once

#include "harness/results/file.h"

// Text that is the same for the rounds of one case, and for no other. The caller frees it.
char *results_case_key(const json_t *row);

// Such as "lattice/dslash cpu gauge=random volume=8x8x8x8". The caller frees it.
char *results_case_name(const json_t *row);

bool results_is_unconfirmed(const json_t *row);

// Whether it ran to its end and failed no check: it passed, or is unconfirmed.
bool results_has_answer(const json_t *row);

// The median time of one run, or NaN.
double results_seconds(const json_t *row);

// A round may be there twice only if it was first skipped or could not be run, as before a
// --resume. This fails for any other.
tb_status results_refuse_repeat(const json_t *row);

// Appends the cases of one results file to `cases`, in their order.
tb_status results_pool(const json_t *records, const char *run_name, json_t *cases);

// Gives "speedup" to each timed case that has a twin of implementation `baseline` in its run: one
// that agrees in all of the baseline's axes. Among counts of threads and ranks, the fastest counts.
// A case that passed is never held against an unconfirmed one.
void results_add_speedups(json_t *cases, const char *baseline);
