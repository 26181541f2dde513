// A case with the code that runs it, and the way between that and its record.
#pragma once

#include "harness/api/catalogue.h"
#include "harness/results/groups.h"

typedef struct {
    const tb_benchmark *benchmark;
    const tb_implementation *implementation;
    tb_values *axes;
} run_case;

// A new record with all that is known before the case runs.
results_case *run_record_of(const run_case *subject);

// The way back. The axes are the record's own.
run_case run_case_of(const tb_catalogue *catalogue, const results_case *record);

bool run_is_from_plugin(const run_case *subject);

// Calls tb_begin_watch if a plug-in will read the case's axes.
void run_watch_axes(const run_case *subject);

// Nothing for a case that is unplanned, since its plug-in crashed over it.
tb_needs run_needs_of(const tb_catalogue *catalogue, const results_case *record);

// The seconds of a round, roughly: the sampling, and work in proportion to the memory that is
// filled and checked.
double run_cost_of(const tb_catalogue *catalogue, const results_case *record,
                   const results_options *options);

// It is the same for cases that share a problem, and for no others. It takes the catalogue.
results_key run_problem_identity;

// A file name of which the same holds.
tb_words run_problem_name(const run_case *subject);

// The values of the variant axes after the implementation's name, with `separator` between them.
const char *run_variant_name(const run_case *subject, const char *separator);

// Gives its status and its reason to a case that did not get as far as a verdict.
void run_set_trouble(results_case *record, tb_status status, const char *reason);

results_options run_default_options(void);
