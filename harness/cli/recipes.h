// From figures' recipes to the cases of their sweeps.
#pragma once

#include "harness/figures/recipe.h"
#include "harness/results/record.h"
#include "harness/run/selection.h"

// Gives each case once, with the figures that want it, and those of one problem next to each other.
// The request's axes replace the recipes' own wherever a benchmark has them.
tb_status cli_plan_recipes(const run_request *request, figures_recipes recipes,
                           results_cases *cases);

// Fills in the recipe's `possible` values, from its sweeps and its benchmarks' choices.
void cli_find_possible_values(const tb_catalogue *catalogue, figures_recipe *recipe);
