// A case is a problem, an implementation and its variant.
#pragma once

#include "core/base/json.h"
#include "harness/api/benchmark.h"

typedef struct {
    const tb_benchmark *benchmark;
    const tb_implementation *implementation;
    json_t *axes;
} run_case;

const tb_benchmark *run_benchmark_named(const tb_catalogue *catalogue, const char *name);
const tb_implementation *run_implementation_named(const tb_benchmark *benchmark, const char *name);

// A new case record with all that is known before the case runs.
json_t *run_case_record(const run_case *subject);

// The way back. The axes belong to the record.
run_case run_case_of_record(const tb_catalogue *catalogue, const json_t *record);

// Nothing for a case that is "unplanned", since its plug-in crashed over it.
tb_needs run_needs_of(const tb_catalogue *catalogue, const json_t *record);

// The seconds of a round, roughly: the sampling, and work in proportion to the memory that is
// filled and checked.
double run_cost_of(const tb_catalogue *catalogue, const json_t *record, double sample_seconds);

// A file name that is the same for cases that share a problem, and for no others.
tb_words run_problem_name(const run_case *subject);

// The values of the variant axes after the implementation's name, with `separator` between them.
tb_words run_variant_name(const run_case *subject, const char *separator);

// New members for the record of a case that did not get as far as a verdict: "status" and "reason".
json_t *run_outcome_of(tb_status status, const char *reason);
