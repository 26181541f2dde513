// Taxa by name.
#pragma once

#include "core/base/json.h"
#include "datasets/phylo/alignment.h"
#include "datasets/phylo/tree.h"

// An object from each tip's name to its node. Refuses a name that comes twice.
tb_status phylo_index_tips(const phylo_tree *tree, json_t *tips);

// The node of the tip with that name, or -1. A blank and an underscore count as the same.
int phylo_find_tip(const json_t *tips, const char *name);

// Finds each taxon's row. A row's name may go on, after a blank, with a description.
// Refuses, with lists, taxa that are not in both.
tb_status phylo_match_taxa(const phylo_tree *tree, const json_t *tips,
                           const phylo_alignment *alignment, int32_t *rows);
