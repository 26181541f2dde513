// The equations of Gangavarapu et al. (2024) as they are written, one column at a time, on the tree
// as it was given. All is in long double, and matrices come from uniformisation.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Branch i is above node i. Children come before their parent, and the root is last.
typedef struct {
    int branches, states, categories;
    const int32_t *parents;
    const int32_t *node_taxa;         // -1 for an inner node.
    const uint8_t *symbol_states;     // [symbol][state]
    const long double *rate_matrices; // [category][from][to]
    const double *frequencies;        // [category][state]
    const double *rates, *weights;
    long double *transitions; // [branch][category][from][to]
} oracle_phylogeny;

// Fills `transitions`. Returns false if memory ran out.
bool oracle_find_transitions(const oracle_phylogeny *tree, const double *lengths);

// A number of any size: value x 2^(-4096 level).
typedef struct {
    long double value;
    int64_t level;
} oracle_chance;

// The chance that a column is not constant, once the transitions are there. It is negative if
// memory ran out.
long double oracle_chance_of_varying(const oracle_phylogeny *tree);

// The numbers that oracle_column works in.
size_t oracle_column_room(const oracle_phylogeny *tree);

// Returns ln L of the column that has these symbols. Unless `derivatives` is NULL, writes
// d ln L / d b of every branch; they are zero if L is.
long double oracle_column(const oracle_phylogeny *tree, const uint8_t *symbols, oracle_chance *room,
                          long double *derivatives);
