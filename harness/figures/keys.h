// The keys of a recipe, which are also the options of `plot`.
#pragma once

#include "harness/figures/recipe.h"

typedef struct figures_key figures_key;

// Letter case, hyphens and underscores do not matter. It fails on an unknown name.
tb_status figures_find_key(const char *name, const figures_key **key);

const char *figures_key_name(const figures_key *key);
bool figures_key_repeats(const figures_key *key);

// Adds the value if the key may be repeated, and else replaces the old one.
tb_status figures_set_key(figures_recipe *recipe, const char *name, const char *value);
