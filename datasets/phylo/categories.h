// From a model to the categories that kernels see.
#pragma once

#include "datasets/phylo/model.h"
#include "datasets/phylo/patterns.h"

typedef struct {
    int count, states;
    double *rate_matrices, *frequencies, *rates, *weights; // As in core/phylo/problem.h.
} phylo_categories;

// Each Q expects one change in a length of 1, and the rates' weighted mean is the model's speed.
// Frequencies that the model counts come from the unambiguous cells of `patterns`. If that is
// NULL, they are the model's own.
tb_status phylo_categories_make(const phylo_model *model, const phylo_patterns *patterns,
                                tb_pool *pool, phylo_categories *categories);

// One after another. All have the same states.
tb_status phylo_categories_join(const phylo_categories *each, int count, tb_pool *pool,
                                phylo_categories *all);
