// The distinct columns of an alignment, partition by partition, in the order of their first
// appearance.
#pragma once

#include "datasets/phylo/alignment.h"

typedef struct {
    int taxa;
    int64_t count, sites; // Of patterns, and of all the columns that were added.
    uint8_t *tips;        // [pattern][taxon]
    double *counts;
    int64_t *first_sites; // From 1, among the file's columns. For codons, these count codons.

    int64_t file_sites;     // With those that the file excludes.
    int64_t *site_patterns; // [file site]; -1 for an excluded one.

    int symbols;             // The states, and then
    uint32_t ambiguous[256]; // these sets of them; 0 means all.

    int64_t *starts; // [partition + 1]: the first pattern of each, if they come from a file.
    int64_t closed;  // The patterns of earlier partitions, which no new column joins.

    int64_t *slots; // A hash table of patterns, counted from 1.
    int64_t slot_count;
} phylo_patterns;

tb_status phylo_patterns_open(int taxa, int states, int64_t most, tb_pool *pool,
                              phylo_patterns *patterns);

// Returns the column's pattern.
int64_t phylo_patterns_add(phylo_patterns *patterns, const uint8_t *column);

// Whether every taxon's symbol allows some one state.
bool phylo_may_be_constant(const phylo_patterns *patterns, int states, const uint8_t *column);

typedef struct {
    const phylo_alphabet *alphabet;
    const int32_t *rows;    // Taxon t is the alignment's row `rows[t]`.
    bool stops_are_missing; // Or else stop codons are refused.
    const int32_t *owners;  // [site]: its partition, if there are
    int partitions;         // any.
} phylo_reading;

tb_status phylo_patterns_read(const phylo_alignment *alignment, phylo_reading how, tb_pool *pool,
                              phylo_patterns *patterns);
