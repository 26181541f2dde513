// Sets of branches, whose derivatives are added up.
#pragma once

#include "core/base/arrays.h"
#include "datasets/phylo/taxa.h"

// The path, which the caller frees, if the text names a file of sets. Otherwise NULL.
char *phylo_branch_sets_file(const char *text);

// Adds "set_runs" to the problem, and unless that would be large, "set_members".
//
// Sets are separated by ';' or by lines, and their items by ',':
// all, tips, inner, a taxon, #N or #N-M by number from 1, stem(A,B) for the branch above the
// ancestor of those taxa, and clade(A,B) for that branch and all below it.
tb_status phylo_add_branch_sets(const char *text, const phylo_tree *tree, const tb_map *tips,
                                tb_pool *pool, tb_arrays *problem);
