// The named families of substitution processes.
#pragma once

#include "datasets/phylo/model.h"

typedef struct phylo_family {
    const char *names; // Comma-separated, in upper case.
    phylo_data_type type;
    const char *numbers;  // What goes in its braces, or NULL for nothing.
    const char *defaults; // The same in figures.
    int64_t count;
    void (*fill)(const phylo_alphabet *alphabet, const double *numbers, phylo_process *process);
} phylo_family;

// For messages.
#define PHYLO_FAMILY_NAMES "JC,F81,K80,HKY,GTR,LG,WAG,GY94"

// NULL if there is none. `states` is set for MULTI<n>_MK and MULTI<n>_GTR.
const phylo_family *phylo_family_named(const char *name, int *states);

// From the numbers of datasets/phylo/protein.h.
void phylo_fill_protein(const phylo_alphabet *alphabet, const double *numbers,
                        phylo_process *process);

// Sets codons' frequencies to the products of their bases'. `bases` is [position][base], with
// `stride` 4, or one set for all positions, with `stride` 0.
void phylo_fill_codon_frequencies(const phylo_alphabet *alphabet, const double *bases, int stride,
                                  phylo_process *process);
