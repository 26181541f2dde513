// Problems for the phylo tests. Their memory is the scratch pool's.
#pragma once

#include "datasets/phylo/recipe.h"
#include "tests/support/scratch.h"

// A scale of zero counts as 1. `problem` gets arrays that last until the test ends.
tb_status test_try_recipe(phylo_recipe recipe, const tb_arrays **problem);
const tb_arrays *test_recipe(phylo_recipe recipe);

// From the texts of an alignment and a tree, which are written to "a" and "t".
tb_status test_try_texts(const char *alignment, const char *tree, const char *model,
                         const tb_arrays **problem);
phylo_problem test_texts(const char *alignment, const char *tree, const char *model);

phylo_problem test_simulated(const char *model, int taxa, int64_t patterns);

// The same along a ladder, whose tips have long branches.
phylo_problem test_ladder(const char *model, int taxa, int64_t patterns);
