// Turns a figure's cases into those that its chart and its table are built from.
#pragma once

#include "harness/figures/recipe.h"

// Copies, after the recipe's `check`, `over`, `where`, `mark` and `x`. Several baselines multiply
// them, under the axis "over". A condition that none meets adds to the `notes`. `known` are all
// cases before any filter.
tb_status figures_shape(const figures_recipe *recipe, results_cases known, results_cases *cases,
                        tb_texts *notes);

// Where y has several columns: copies for each, under the axis "part". Otherwise the same cases.
results_cases figures_split_parts(const figures_recipe *recipe, results_cases cases);

// The value of the axis "part" for one of those columns.
tb_value figures_part_of(const char *column);

// The column that the copies have for the recipe's x.
const char *figures_x_of(const figures_recipe *recipe);
