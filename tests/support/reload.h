// A benchmark's `vary` and an implementation's `load`, through their structs.
#pragma once

#include "harness/api/benchmark.h"

// `given` is a JSON object of axes, and those that it leaves out take their defaults. For each
// implementation on the named device that supports them: an output fails on a varied problem, and
// passes after a load and one run, which take no further device memory. `stale` names an output
// array that must fail even where all the others are fresh.
void test_reload(const tb_benchmark *benchmark, const char *name, const char *given,
                 const char *stale);
