// Finding benchmarks, implementations and axes by name. Each gives NULL if there is none.
#pragma once

#include "harness/api/benchmark.h"

const tb_benchmark *tb_benchmark_named(const tb_catalogue *catalogue, const char *name);
const tb_implementation *tb_implementation_named(const tb_benchmark *benchmark, const char *name);

// Every benchmark has these.
extern const tb_axis tb_threads_axis, tb_seed_axis;

// The benchmark's own axes come first, and then those two.
const tb_axis *tb_axis_at(const tb_benchmark *benchmark, int i);
const tb_axis *tb_axis_named(const tb_benchmark *benchmark, const char *name);
