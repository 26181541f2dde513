// Circuit files: .psdd, .jpc and .spn, told apart by their content.
#pragma once

#include <stdio.h>

#include "datasets/circuit/checks.h"

typedef struct {
    const char *format;
    circuit_graph graph;                  // The pool owns its arrays.
    char warning[CIRCUIT_WARNING_BYTES];  // About weights that do not add up to 1, or a variable
                                          // that is not used.
    int64_t *underflows, underflow_count; // Parameters that are zero only for want of range.
} circuit_file;

bool circuit_looks_like_file(const tb_source *source);

// Like tb_source_read, and names a pickle as such.
tb_status circuit_source_read(const char *path, tb_pool *pool, tb_source *source);

// Refuses a circuit that is not smooth or not decomposable.
tb_status circuit_file_parse(const tb_source *source, tb_pool *pool, circuit_file *file);

// How many vectors the compiler finds in it.
tb_status circuit_file_count_vectors(const circuit_file *file, tb_pool *pool, int64_t *count);

// The comment "c twinbench-tie A B N" gives the N nodes from the id A on the parameters of
// those from B on.
#define CIRCUIT_TIE "twinbench-tie"

// For tb_write_file: a circuit_graph, node by node as .jpc.
tb_status circuit_jpc_write(FILE *file, const void *subject);
