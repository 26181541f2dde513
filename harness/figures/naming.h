// The names that a recipe's `name` and `rename` give.
#pragma once

#include "harness/figures/recipe.h"

// A rule "AXIS PATTERN = TEXT". Without a pattern it names the cases that lack the axis.
typedef struct {
    const char *pattern, *text;
    tb_value_list values; // Those that the pattern fits.
} figures_renaming;

// The axis or the column that a rule is about.
const char *figures_subject_of(const char *rule);

// A pattern is a glob, or a value as for --where. Either side of the rule may hold an '=' too.
figures_renaming figures_read_renaming(const char *rule, tb_value_list values);

// Cases that lack an axis gain it, if a rule names them. It fails on a name that cannot be set.
tb_status figures_name(const figures_recipe *recipe, results_cases cases, report_names *names);
