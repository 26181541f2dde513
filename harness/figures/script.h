// A recipe's gnuplot script, in which each `set` takes effect or is refused.
#pragma once

#include "harness/figures/recipe.h"

// What a key can do becomes that key, and what each panel would undo is repeated in each. A script
// that ends with `exit` draws for itself, and is left as it is. On a failure, `*fault` is the place
// of the command in the script.
tb_status figures_read_script(const char *script, figures_recipe *recipe, const char **fault);
