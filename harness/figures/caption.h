// A figure's caption: the recipe's, the settings that the picture does not show, and the machine.
#pragma once

#include "harness/figures/recipe.h"
#include "harness/report/chart.h"
#include "harness/results/set.h"

const char *figures_caption(const results_set *set, const figures_recipe *recipe,
                            const report_chart *chart);
