// What a back end is asked to compute, and what it must provide.
#pragma once

#include "core/base/context.h"
#include "core/base/precision.h"
#include "core/phylo/plan.h"
#include "core/phylo/series.h"

TB_BEGIN_C

// The GPU's two walks. Pieces take up to eight states.
typedef enum { PHYLO_FASTER_WALK, PHYLO_BY_PATHS, PHYLO_BY_PIECES } phylo_walk_choice;

typedef struct {
    tb_precision precision;
    bool gradient;
    bool long_sums;                    // The CPU adds up its tiles of columns in long double.
    double workspace_bytes;            // For one batch of columns on a GPU; 0 for the default.
    int block_columns, staged_columns; // The paper's CBS and PBS.
    phylo_walk_choice walk;
} phylo_settings;

// Its problem is all of a piece, or else a bundle of partitions (bundle.h).
typedef struct {
    phylo_settings settings;
    phylo_problem problem;
    phylo_plan plan;
    phylo_series series;             // Of the categories that the back end walks.
    int categories;                  // That each column walks.
    const double *constants;         // [pattern]: the likelihood that the other categories add.
    const int32_t *first_categories; // [block of a bundle], or NULL for no bundle.
} phylo_job;

// The calls share `engine_bytes` of zeroed memory. The job outlives it.
typedef struct phylo_backend {
    size_t engine_bytes;
    // Takes over where this one could underflow even in double.
    const struct phylo_backend *wide;
    bool walks_every_category; // Those of rate zero too.
    int bundle_columns;        // Of a block. With 0 it takes no bundles, and gets a job for each
                               // partition.
    tb_status (*prepare)(const tb_context *context, const phylo_job *job, void *engine);
    tb_status (*poison)(const tb_context *context, void *engine);

    // From each edge's length to `sums`, on the host: each edge's derivative, then lnL.
    // `terms` is NULL, or zeroed [category][edge][pattern] on the device for what the sums add up.
    tb_status (*evaluate)(const tb_context *context, void *engine, const double *lengths,
                          double *sums, double *terms);

    // Each pattern's log-likelihood in the latest evaluation, on the device.
    const double *(*columns)(const void *engine);
} phylo_backend;

TB_END_C
