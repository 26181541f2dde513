// Columns that evolve along a tree.
#pragma once

#include "datasets/phylo/categories.h"
#include "datasets/phylo/tree.h"

// Draws columns, jump by jump, until exactly `count` of them are distinct.
tb_status phylo_simulate(const phylo_tree *tree, const phylo_categories *categories, int64_t count,
                         uint64_t seed, tb_pool *pool, phylo_patterns *patterns);
