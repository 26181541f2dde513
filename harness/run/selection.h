// Which benchmarks a command line asks for.
#pragma once

#include "core/base/list.h"
#include "harness/api/catalogue.h"

typedef struct {
    const tb_catalogue *catalogue;
    tb_texts patterns;         // Suites, benchmarks or globs. None means all with the named axes.
    tb_options given;          // For "impl" and for axes.
    const char *preset;        // "quick", "full", "verify" or "selftest".
    const char *other_options; // The command's own, comma-separated, to be suggested too.
} run_request;

// Refuses a pattern, axis or implementation that no selected benchmark has, and suggests the
// nearest.
tb_status run_check_request(const run_request *request);

bool run_selects_benchmark(const run_request *request, const tb_benchmark *benchmark);
bool run_selects_implementation(const run_request *request,
                                const tb_implementation *implementation);
