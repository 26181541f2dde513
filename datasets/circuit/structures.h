// The benchmark structures, as graphs whose arrays come from malloc and that have no parameters
// yet.
#pragma once

#include "core/circuit/graph.h"

#define CIRCUIT_STRUCTURES "hmm,hclt,hclt-heap,hclt-comb,pd,rat"

typedef struct {
    const char *name;
    int64_t latents, variables, categories;
    circuit_data data; // "hclt" learns its tree from this.
} circuit_structure;

// Release the graph whatever this returns.
tb_status circuit_build_structure(const circuit_structure *structure, circuit_graph *graph);

// Draws each parameter as exp(-2 uniform), and normalises every node's.
void circuit_draw_parameters(const circuit_graph *graph, uint64_t seed);

// Uniform categories, of which about the share `missing` are left out.
void circuit_draw_data(const circuit_graph *graph, double missing, uint64_t seed, int64_t rows,
                       int32_t *values);

// As many rows as `data` has, drawn from it with replacement. Every fourth, from the first on, has
// uniform categories in place of those that are not missing, so that even a single row changes.
void circuit_resample_data(const circuit_graph *graph, circuit_data data, uint64_t seed,
                           int32_t *values);

// Leaves out about one value in eight of every other row, from the first on.
void circuit_hide_values(int64_t rows, int64_t variables, uint64_t seed, int32_t *values);

// The tree that has the most mutual information (Chow and Liu 1968), rooted at its centre, where
// the parent is -1.
void circuit_learn_tree(const circuit_structure *structure, int64_t *parents);
