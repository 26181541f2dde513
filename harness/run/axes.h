// Axes on the command line: the ones that every benchmark has, and the reading of values.
#pragma once

#include "core/base/json.h"
#include "harness/api/benchmark.h"

extern const tb_axis run_threads_axis, run_seed_axis;

// The benchmark's i-th axis, its own first and then the common ones, or NULL past the last.
const tb_axis *run_axis_at(const tb_benchmark *benchmark, int i);

const tb_axis *run_axis_named(const tb_benchmark *benchmark, const char *name);

// Appends the values that one option's text stands for, leaving out repeats.
tb_status run_parse_values(const tb_axis *axis, const char *text, json_t *values);

// A new object from each axis of a preset's "axis=values axis=values" to an array of that one text.
json_t *run_parse_settings(const char *settings);
