// The charts of `plot` and of a run: recipes for each benchmark, which figure.h draws. A chart that
// fails does not stop the others.
#pragma once

#include "harness/figures/recipe.h"
#include "harness/report/picture.h"
#include "harness/report/request.h"
#include "harness/results/set.h"

// With a y, the recipe is drawn for each benchmark that has it, or once if it shows them together.
// Without, it gives its look to the standard charts: throughput against size, error against time,
// and each series that was recorded. `conditions` become a part of the files' names.
tb_status figures_plot(report_pictures *pictures, const results_set *set,
                       const figures_recipe *recipe, tb_texts conditions,
                       report_illustrations *charts);

// The standard charts as SVG, without their notes, for a page.
tb_status figures_plot_standard(report_pictures *pictures, const results_set *set,
                                report_illustrations *charts);

// Leaves them in charts/ in a folder, and the page beside that.
tb_status figures_write_standard_page(const char *folder, const results_set *set);
