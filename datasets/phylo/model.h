// Substitution models: processes, and the rates at which they run.
#pragma once

#include "core/base/memory.h"
#include "datasets/phylo/processes.h"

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
