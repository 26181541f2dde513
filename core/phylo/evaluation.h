// Evaluating a problem on a back end: from the tree's branches to the plan's edges and back.
#pragma once

#include "core/phylo/job.h"

// From the narrowest range to the widest.
typedef enum { PHYLO_IN_SINGLE, PHYLO_IN_DOUBLE, PHYLO_IN_WIDE } phylo_arithmetic;

typedef struct {
    phylo_arithmetic arithmetic;
    const phylo_backend *backend;
    phylo_job job;
    void *engine;
    double *lengths, *sums;      // By edge.
    double *gradient, *set_sums; // By branch; and by set, plain and then scaled.
} phylo_evaluator;

// Takes a wider arithmetic than the settings ask for where a state's chance could underflow, with
// these lengths or with any down to half of them. The evaluator must not be moved afterwards.
tb_status phylo_evaluator_open(const tb_context *context, const phylo_backend *backend,
                               const phylo_problem *problem, phylo_settings settings,
                               phylo_evaluator *evaluator);

// Takes other lengths, by branch, which every later run reads. TB_UNSUPPORTED if they need a wider
// arithmetic.
tb_status phylo_evaluator_load(phylo_evaluator *evaluator, const double *lengths);

tb_status phylo_evaluator_poison(const tb_context *context, phylo_evaluator *evaluator);

// Leaves lnL and the derivatives on the host.
tb_status phylo_evaluator_run(const tb_context *context, phylo_evaluator *evaluator);

// Copies the latest run's results. The columns' derivatives take another run.
tb_status phylo_evaluator_fetch(const tb_context *context, phylo_evaluator *evaluator,
                                const phylo_output *output);
