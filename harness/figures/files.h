// Recipes as text: those that are built in, and users' files.
#pragma once

#include "harness/figures/recipe.h"

// Adds the built-in recipes that a name, a suite or a glob stands for, or the one in a file. Those
// that are there already are not added again.
tb_status figures_find(const char *wanted, figures_recipes *recipes);
