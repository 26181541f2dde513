// From files or a seed to a problem.
#pragma once

#include "datasets/circuit/circuit_file.h"
#include "datasets/circuit/structures.h"

// A text that is NULL was not given.
typedef struct {
    const char *circuit; // A file, or one of CIRCUIT_STRUCTURES.
    const char *data, *test_data;
    int64_t latents;
    int64_t variables, categories; // Of a structure without data, which otherwise gives them.
    int64_t rows;                  // Of random data,
    double missing;                // and the share of it that is left out.
    uint64_t seed;
} circuit_recipe;

// Adds the arrays of core/circuit/graph.h, "data", and any "test_data" and "underflows". If
// `problem` is NULL, it only finds what it would refuse. `warning` gets the first doubt about the
// files.
tb_status circuit_make_problem(const circuit_recipe *recipe, tb_arrays *problem, char warning[600]);
