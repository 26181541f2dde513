// A figure's recipe: what to run, how to draw it, and its caption. docs/figures.md has the format.
#pragma once

#include "harness/report/chart.h"

// Words as on bench's command line, and those that each preset adds.
typedef struct {
    tb_texts common, quick, full;
} figures_sweep;

// A key that is not given is NULL. Lists of names are comma-separated, without blanks.
typedef struct {
    const char *name;
    const char *text; // The whole file.
    const char *title, *caption, *x, *y, *by, *unconfirmed, *width, *bars, *guide;
    report_look look; // As far as its keys give it.
    tb_texts where, over, rename;
    TB_LIST(figures_sweep) sweeps;
} figures_recipe;

typedef TB_LIST(figures_recipe) figures_recipes;

// Adds the built-in recipes that a name, a suite or a glob stands for, or the one in a file. Those
// that are there already are not added again.
tb_status figures_find(const char *wanted, figures_recipes *recipes);

// Whether one of the recipe's sweeps has a pattern for the benchmark.
bool figures_sweeps(const figures_recipe *recipe, const char *benchmark);
