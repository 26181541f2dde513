// Which cases are a figure's. A case that was run for figures has a claim from each.
#pragma once

#include "harness/figures/recipe.h"
#include "harness/results/record.h"

void figures_claim(const figures_recipe *recipe, int place, results_case *c);

// The cases that were run for the figure, in its order. Failing any, the unclaimed cases of the
// figure's benchmarks, such as those of a plain bench. Failing those too, a user's recipe takes
// the cases of other figures that fit its sweeps.
results_cases figures_cases_of(const figures_recipe *recipe, results_cases cases);
