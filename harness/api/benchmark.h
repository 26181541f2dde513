// What the harness must know of a benchmark to sweep, check and time it. Lists end in NULL.
#pragma once

#include "harness/api/axis.h"
#include "harness/api/implementation.h"
#include "harness/api/verdict.h"

// <public>
// Settings are written "axis=values axis=values", with values as on the command line.
typedef struct {
    // Each is crossed with the variants. Dropped if the user names a problem axis.
    const char *const *problems;
    const char *variants;
} tb_preset;

// What a case will take, known before anything is built.
typedef struct {
    double host_bytes, device_bytes;
    // The kernel of the flops ceiling ("fma" or "gemm") that bounds
    // the arithmetic, and its precision.
    const char *rate_kernel;
    tb_precision rate_precision;
} tb_needs;

// One run, by the benchmark's documented formulas.
typedef struct {
    double flops;           // Useful work, the same for every implementation; NaN if unknown.
    double bytes;           // The least that the case's storage format must move.
    double model_bytes;     // Optional: traffic by the source paper's model.
    double footprint_bytes; // The data that repeated runs keep returning to.
    double size;            // Optional: for charts, in the benchmark's size_unit.
    double min_bytes;       // Optional, where a run may skip some of `bytes`: those that it cannot.
} tb_work;

// A case that has run.
typedef struct {
    const tb_values *axes;
    const tb_arrays *problem, *truth, *output;
    tb_values *answer;
} tb_trial;

// The faults that selftest plants in each output array.
enum {
    TB_FAULT_WRONG_ELEMENT = 1 << 0,
    TB_FAULT_FLIPPED_SIGN = 1 << 1,
    TB_FAULT_NAN = 1 << 2,
    TB_FAULT_UNWRITTEN_TAIL = 1 << 3,
    TB_FAULT_SWAPPED_ENTRIES = 1 << 4,
    TB_FAULT_SINGLE_AS_DOUBLE = 1 << 5,
    TB_FAULTS_OF_ARRAYS = (1 << 6) - 1,
};

typedef struct {
    const char *name; // "suite/benchmark"
    const char *summary;
    const char *one_run;    // What the time covers.
    const char *headline;   // The keys of the answer that tables show, comma-separated.
    const char *size_unit;  // Of tb_work.size,
    const char *size_axes;  // and the axes that it stands for in charts, comma-separated.
    const char *throughput; // The metric of its standard chart: "gflops" or "gbytes_per_second".
    const tb_axis *const *axes;
    const tb_implementation *const *implementations;
    tb_preset quick, full, selftest;
    unsigned faults;
    // A GPU idles this many times as long as each sample took, to stay under its power limit.
    double rest_factor;

    // Optional. Fills in axes that follow from the others, and refuses values that do not go
    // together. It may read a file's header, but must be quick.
    tb_status (*resolve)(tb_values *axes, tb_device device);

    // Optional. Reads the input files whole, so that a bad one is refused before any long work.
    // It may set "warning" among the remarks.
    tb_status (*validate)(const tb_values *axes, tb_values *remarks);
    // It is called once for each set of files and of values of these axes, comma-separated.
    const char *validation_axes;

    tb_needs (*needs)(const tb_values *axes, tb_device device);

    // These three may depend on the problem axes and the seed alone. `oracle_seconds` is about how
    // long the truth may take; beyond that it is a sample.
    tb_status (*build)(const tb_values *axes, tb_arrays *problem);
    tb_status (*truth)(const tb_values *axes, const tb_arrays *problem, double oracle_seconds,
                       tb_arrays *truth);
    tb_status (*shape_output)(const tb_values *axes, const tb_arrays *problem, tb_arrays *output);

    // Optional. Adds outputs that only --save-output wants, which also makes `oracle_seconds`
    // infinite.
    tb_status (*shape_details)(const tb_arrays *problem, tb_arrays *output);

    // Adds checks to the verdict, and to the answer what follows from problem and output.
    // A "warning" in the answer is shown to the user.
    tb_status (*judge)(const tb_trial *trial, tb_verdict *verdict);

    tb_work (*count)(const tb_trial *trial);

    // Optional, for selftest. Changes the axes so that a solver stops short of what they asked for.
    void (*stop_early)(tb_values *axes);

    // Optional, for the witness run. Adds to `varied` the arrays that a user would vary, drawn from
    // `seed` in the shapes that they have in `problem`. The rest of the problem stays, and the work
    // should too. Without this call, the witness's problem is built anew with another seed.
    tb_status (*vary)(const tb_values *axes, const tb_arrays *problem, uint64_t seed,
                      tb_arrays *varied);

    // Optional: what `verify` tries in place of `quick`, such as sizes that leave a tail.
    tb_preset verify;

    // The problem's numbers are rounded to the case's precision, so each precision has its own.
    bool rounds_problem;
} tb_benchmark;
// </public>

// All that one program can run.
typedef struct {
    const tb_benchmark *const *benchmarks;
    // The benchmarks that measure the roofline. Each has a "kernel" axis.
    const tb_benchmark *bandwidth, *flops;
} tb_catalogue;
