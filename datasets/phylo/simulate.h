// Columns that evolve along a tree.
#pragma once

#include "datasets/phylo/categories.h"
#include "datasets/phylo/tree.h"

// Draws columns, jump by jump, until exactly `count` of them are distinct. With `variable_only`,
// it keeps none that is constant.
tb_status phylo_simulate(const phylo_tree *tree, const phylo_categories *categories, int64_t count,
                         bool variable_only, uint64_t seed, tb_pool *pool,
                         phylo_patterns *patterns);
