// Evaluating a problem on a back end: from the tree's branches to the plan's edges and back.
#pragma once

#include "core/phylo/ascertainment.h"
#include "core/phylo/job.h"

// From the narrowest range to the widest.
typedef enum { PHYLO_IN_SINGLE, PHYLO_IN_DOUBLE, PHYLO_IN_WIDE } phylo_arithmetic;

// A job, and the back end's memory for it.
typedef struct {
    phylo_job job;
    void *engine;
    int first_partition, partitions;
} phylo_task;

typedef struct {
    phylo_problem problem;
    phylo_settings settings;
    phylo_arithmetic arithmetic;
    const phylo_backend *backend;
    phylo_plan plan;

    int task_count; // One bundle, or a task for each partition.
    phylo_task *tasks;
    int64_t *first_columns;            // [partition]: among those of its task.
    phylo_ascertainment **corrections; // [partition]; NULL unless it is of variable columns only.
    double *sites;                     // [partition]

    double *lengths, *sums, *task_sums; // By edge. The sums end in lnL.
    double *gradient, *set_sums;        // By branch; and by set, plain and then scaled.
    long double *long_sums, *set_terms;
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

// Copies the latest run's results. The columns' derivatives take another run, and need their ln L.
tb_status phylo_evaluator_fetch(const tb_context *context, phylo_evaluator *evaluator,
                                const phylo_output *output);
