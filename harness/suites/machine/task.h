// What the two ceiling benchmarks share: their problem, truth and implementations.
//
// Problem: "a" and "b", a tile each. Output: "mean", the mean tile of the result buffer (for the
// read kernel, the sum of one tile). Answer: "elements", the length of each buffer.
#pragma once

#include "core/machine/tiles.h"
#include "harness/api/benchmark.h"

machine_kernel machine_kernel_of(const tb_values *axes);

// How many buffers of full length the kernel reads or writes.
int machine_buffer_count(machine_kernel kernel);

tb_status machine_build(const tb_values *axes, tb_arrays *problem);
tb_status machine_truth(const tb_values *axes, const tb_arrays *problem, double oracle_seconds,
                        tb_arrays *truth);
tb_status machine_shape_output(const tb_values *axes, const tb_arrays *problem, tb_arrays *output);

extern const tb_implementation *const machine_implementations[];
