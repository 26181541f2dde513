// One figure from results: its pictures, data and script, and its caption and table in LaTeX.
#pragma once

#include "harness/figures/recipe.h"
#include "harness/report/html.h"
#include "harness/report/picture.h"

// Fills in its entry on a page, whose notes tell what the figure lacks. Fails with TB_UNSUPPORTED
// if there is nothing to draw.
tb_status figures_draw(report_pictures *pictures, const results_set *set,
                       const figures_recipe *recipe, report_illustration *entry);
