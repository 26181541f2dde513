// A figure's LaTeX.
#pragma once

#include "harness/figures/recipe.h"
#include "harness/report/picture.h"
#include "harness/results/set.h"

typedef struct {
    const results_set *set;
    const figures_recipe *recipe;
    results_cases cases; // Shaped, and not yet split into parts.
    report_names names;
    const report_chart *chart; // NULL if there is only a table.
} figures_paper;

// Sentences on what it does not show: settings, checks and the machine.
tb_texts figures_settings_of(const figures_paper *paper);

// Writes NAME-figure.tex, a float with the picture and its caption, and NAME-table.tex with the
// numbers of its points. Traces get a table only of `values` that the recipe names.
tb_status figures_write_latex(report_pictures *pictures, const figures_paper *paper);
