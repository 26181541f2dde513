// Evaluating a problem on a back end: from the tree's branches to the plan's edges and back.
#pragma once

#include "core/phylo/job.h"

typedef struct {
    const phylo_backend *backend;
    phylo_job job;
    void *engine;
    double *lengths, *sums;      // By edge.
    double *gradient, *set_sums; // By branch; and by set, plain and then scaled.
} phylo_evaluator;

// The evaluator must not be moved afterwards. Each run reads the problem's lengths anew.
tb_status phylo_evaluator_open(const tb_context *context, const phylo_backend *backend,
                               const phylo_problem *problem, phylo_settings settings,
                               phylo_evaluator *evaluator);

tb_status phylo_evaluator_poison(const tb_context *context, phylo_evaluator *evaluator);

// Leaves lnL and the derivatives on the host.
tb_status phylo_evaluator_run(const tb_context *context, phylo_evaluator *evaluator);

// Copies the latest run's results. The columns' derivatives take another run.
tb_status phylo_evaluator_fetch(const tb_context *context, phylo_evaluator *evaluator,
                                const phylo_output *output);
