// What a circuit's file must be beyond its syntax.
#pragma once

#include "core/base/source.h"
#include "core/circuit/graph.h"

enum { CIRCUIT_WARNING_BYTES = 600 };

typedef struct {
    const circuit_graph *graph;
    const tb_source *source;
    const char *const *lines; // [vector]: its place in the source.
    int first_variable;       // The number that the file gives to variable 0.
} circuit_parsed;

// Refuses a circuit whose scopes are wrong or whose last node is no root, and leaves any warning.
tb_status circuit_check_parsed(const circuit_parsed *parsed, char warning[CIRCUIT_WARNING_BYTES]);

// The first of those checks: that it is smooth and decomposable.
tb_status circuit_check_scopes(const circuit_parsed *parsed);
