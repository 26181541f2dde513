// Which benchmarks a command line asks for.
#pragma once

#include "core/base/json.h"
#include "harness/api/benchmark.h"

typedef struct {
    const tb_catalogue *catalogue;
    const json_t *patterns; // Suites, benchmarks or globs. None means all that have the named axes.
    json_t *given;          // From "impl" and from axes' names to arrays of the options' texts.
    const char *preset;     // "quick", "full" or "selftest".
} run_request;

// Refuses a pattern, axis or implementation that no selected benchmark has, and suggests the
// nearest. `other_options` lists the command's own options, for the same purpose.
tb_status run_check_request(const run_request *request, const char *other_options);

bool run_selects_benchmark(const run_request *request, const tb_benchmark *benchmark);
bool run_selects_implementation(const run_request *request,
                                const tb_implementation *implementation);
