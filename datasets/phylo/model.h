// Substitution models: processes, and the rates at which they run.
#pragma once

#include "core/base/memory.h"
#include "core/phylo/problem.h"
#include "datasets/phylo/alphabet.h"

typedef enum {
    PHYLO_OWN_FREQUENCIES, // The string has not said.
    PHYLO_GIVEN_FREQUENCIES,
    PHYLO_COUNTED,     // From the data: each state,
    PHYLO_COUNTED_1X4, // or the codons' bases,
    PHYLO_COUNTED_3X4, // or the bases of each position.
} phylo_frequency_rule;

// Q[s][t] = exchangeabilities[s][t] frequencies[t], up to its scale.
typedef struct {
    double *exchangeabilities;
    double frequencies[PHYLO_MAX_STATES];
    phylo_frequency_rule rule;
    double rate, weight; // In a mixture.
} phylo_process;

enum { PHYLO_MAX_PROCESSES = 64 };

#define PHYLO_MIN_SPEED 1e-12
#define PHYLO_MAX_SPEED 1e6

// The categories are each process at each rate, and then each process at the rate zero.
typedef struct {
    const char *text; // With the numbers that were left out.
    phylo_alphabet alphabet;
    int process_count;
    phylo_process *processes;
    int rate_count;
    bool takes_medians; // Of gamma's stretches, and not their means.
    double shape;       // If not zero, the rates are gamma's. Otherwise they are these:
    double rates[PHYLO_MAX_CATEGORIES], weights[PHYLO_MAX_CATEGORIES];
    double invariant;
    double speed;       // The factor of every length.
    bool variable_only; // +ASC
} phylo_model;
