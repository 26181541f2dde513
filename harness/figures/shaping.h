// Turns a figure's cases into those that its chart is built from.
#pragma once

#include "harness/figures/recipe.h"
#include "harness/results/record.h"

// Copies, after the recipe's `over`, `where`, `mark`, `x`, `y` and `rename`. Several baselines or
// columns for y multiply them, under the axes "over" and "part". A condition that no case meets
// adds to the `notes`.
results_cases figures_shape(const figures_recipe *recipe, results_cases cases, tb_texts *notes);

// The column that the copies have for the recipe's x.
const char *figures_x_of(const figures_recipe *recipe);
