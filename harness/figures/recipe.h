// A figure's recipe: what to run, how to draw it, and its caption. It comes from a file, whose
// format docs/figures.md has, or from the options of `plot`.
#pragma once

#include "harness/report/chart.h"

// Words as on bench's command line, and those that each preset adds.
typedef struct {
    tb_texts common, quick, full;
} figures_sweep;

// A key that is not given is NULL. Lists of names are comma-separated, without blanks.
typedef struct {
    const char *name; // Of its files.
    const char *text; // The whole file, or NULL.
    bool is_built_in;
    bool has_latex; // Whether it is written as a float, and as a table.
    const char *caption, *label, *check, *unconfirmed, *guide;
    report_chart_request chart; // As far as its keys give it. Without an x there is only a table.
    report_table_look table;
    tb_texts where, over, rename, names;
    TB_LIST(figures_sweep) sweeps;
    tb_options possible; // The axes of its benchmarks, with values that results may happen to lack.
} figures_recipe;

typedef TB_LIST(figures_recipe) figures_recipes;

// Whether a glob fits a name, or its start up to the separator.
bool figures_fits(const char *glob, const char *name, const char *separator);

// Whether the sweep, or one of the recipe's, has a pattern for the benchmark.
bool figures_sweep_has(const figures_sweep *sweep, const char *benchmark);
bool figures_sweeps(const figures_recipe *recipe, const char *benchmark);
