// How cases are to be run: the options that a worker needs too.
#pragma once

#include "core/base/json.h"

typedef struct {
    bool timed;
    bool cold_cache;
    bool measures_ceiling; // Its time goes into no row, and needs no witness.
    int device;
    int processor;          // The first of those that a lone case's threads stay on, or -1.
    double timeout_seconds; // For building a problem, and for each case.
    double sample_seconds;  // The most that timing one case may take in one round.
    double energy_seconds;  // How long a GPU's energy is metered; 0 for not at all.
    double oracle_seconds;
    double tolerance;        // The user's own limit, or infinity.
    const char *save_output; // A folder, or NULL.
    const char *scratch; // A folder in which workers may leave problems for later ones, or NULL.
    const char *program; // The worker's, or NULL for this one.
} run_options;

run_options run_default_options(void);

json_t *run_options_json(const run_options *options);

// The options' strings belong to `json`.
run_options run_options_from_json(const json_t *json);
