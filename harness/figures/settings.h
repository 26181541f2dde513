// What a figure or a table does not show, and its author may want for a caption.
#pragma once

#include "harness/figures/recipe.h"
#include "harness/results/set.h"

// Sentences on the chosen axes that are not among the `shown` ones, on the check that an error is
// of, and on the machine.
tb_texts figures_settings(const results_set *set, const figures_recipe *recipe, results_cases cases,
                          tb_texts shown);
