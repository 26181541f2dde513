// Taxa by name.
#pragma once

#include "core/base/map.h"
#include "datasets/phylo/alignment.h"
#include "datasets/phylo/tree.h"

// A map from each tip's name to its node. Refuses a name that comes twice.
tb_status phylo_index_tips(const phylo_tree *tree, tb_map *tips);

// The node of the tip with that name, or -1. A blank and an underscore count as the same.
int phylo_find_tip(const tb_map *tips, const char *name);

// Renames the tips that name no row, but would in PAML's ways: without a mark (ant#1), or as the
// number of a row, from 1. `numbered` gets whether any is a number.
tb_status phylo_resolve_paml_names(phylo_tree *tree, const phylo_alignment *alignment,
                                   bool *numbered);

// Finds each taxon's row. A row's name may go on, after a blank, with a description.
// Refuses, with lists, taxa that are not in both.
tb_status phylo_match_taxa(const phylo_tree *tree, const tb_map *tips,
                           const phylo_alignment *alignment, int32_t *rows);
