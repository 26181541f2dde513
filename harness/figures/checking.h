// Finds the names and values in a recipe that match nothing.
#pragma once

#include "harness/figures/recipe.h"

// `known` are all cases before any filter, and the figure's own as they are drawn. A value that
// none of them has is an error, unless it is among the recipe's `possible` ones: that brings a
// note. A built-in recipe has no slips, and serves whatever was run.
tb_status figures_check_values(const figures_recipe *recipe, results_cases known, tb_texts *notes);

// The same without its renamings, for a figure that is left with no cases.
tb_status figures_check_conditions(const figures_recipe *recipe, results_cases known,
                                   tb_texts *notes);

// The same for the columns that it names. A recipe's y may be one that only missing cases have.
tb_status figures_check_columns(const figures_recipe *recipe, results_cases known, tb_texts *notes);

// Checks the values as far as planned cases can tell, so that a slip costs no run.
tb_status figures_check_plan(const figures_recipe *recipe, results_cases planned);
