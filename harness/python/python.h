// What the Python module calls, beside twinbench.h. python/twinbench/_abi.py mirrors it.
//
// A benchmark's problem holds its inputs under their own names. Arrays with a dot in their name
// are no inputs, and "twinbench.work" has the flops, the bytes and the outputs' bytes of one run.
#pragma once

#include "harness/plugins/python.h"

// Runs a command of the program. argv[0] is the program's path.
int python_main(plugins_python_loader *loader, int argc, char **argv);

// A case's axes, in the current arena.
const char *python_axes_as_json(const tb_values *axes);

tb_status python_note_import(const char *path);

// The number of the GPU that is open.
int python_gpu_index(void);

tb_status python_wait_for_gpu(void);

typedef struct {
    const char *name, *defaults, *choices;
    tb_axis_kind kind;
} python_axis;

// All that it points to must last.
typedef struct {
    const char *name, *summary;
    const python_axis *axes; // The last has no name.
    const char *precisions;  // The default ones.
    const char *const *awkward_problems;
    bool counts_flops;
    const tb_implementation *const *implementations;
    tb_status (*build)(const tb_values *axes, tb_arrays *problem);
    tb_status (*vary)(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                      tb_arrays *varied);
    tb_status (*truth)(const tb_values *axes, const tb_arrays *problem, double oracle_seconds,
                       tb_arrays *truth);
    tb_status (*shape_output)(const tb_values *axes, const tb_arrays *problem, tb_arrays *output);
} python_benchmark;

const tb_benchmark *python_make_benchmark(const python_benchmark *declared);

// Rounds in place to the nearest numbers of the case's precision.
void python_round(const tb_values *axes, double *numbers, int64_t count);

// Adds the outputs for those inputs.
typedef tb_status python_oracle(const tb_arrays *problem, tb_arrays *outputs);

// Adds the oracle's outputs and their tolerances. `stated` is the benchmark's own, or NaN.
tb_status python_find_truth(python_oracle *oracle, const tb_values *axes, const tb_arrays *problem,
                            double stated, tb_arrays *truth);
