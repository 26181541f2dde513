// The one way from a recipe to a figure: its pictures, data and script, and its LaTeX.
#pragma once

#include "harness/figures/recipe.h"
#include "harness/report/picture.h"
#include "harness/report/request.h"
#include "harness/results/set.h"

// Draws these of the set's cases, and fills in the figure's entry on a page, whose notes tell what
// it lacks. Fails with TB_UNSUPPORTED if there is nothing to draw. A `file` in the format "tex"
// gets the table alone.
tb_status figures_draw(report_pictures *pictures, const results_set *set,
                       const figures_recipe *recipe, results_cases cases,
                       report_illustration *entry);
