// The distinct columns of an alignment, in the order of their first appearance.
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

    int64_t *slots; // A hash table of patterns, counted from 1.
    int64_t slot_count;
} phylo_patterns;

tb_status phylo_patterns_open(int taxa, int states, int64_t most, tb_pool *pool,
                              phylo_patterns *patterns);

// Returns the column's pattern.
int64_t phylo_patterns_add(phylo_patterns *patterns, const uint8_t *column);

// Taxon t is the alignment's row `rows[t]`. Stop codons are refused unless they count as missing.
tb_status phylo_patterns_read(const phylo_alignment *alignment, const int32_t *rows,
                              const phylo_alphabet *alphabet, bool stops_are_missing, tb_pool *pool,
                              phylo_patterns *patterns);
