// Ranges of an alignment's columns, as NEXUS and RAxML write them.
#pragma once

#include "datasets/phylo/scanner.h"

// Counted from 1.
typedef struct {
    int64_t first, last, step;
} phylo_column_range;

// Whether a range starts here, and not a name. That may start with a digit too, as 3rdpos does.
bool phylo_is_range(const char *at);

// FIRST, FIRST-LAST, or either with \STEP or /STEP. '.' is the last column. Messages say that it is
// among `what`.
tb_status phylo_take_range(phylo_scanner *scanner, int64_t columns, const char *what,
                           phylo_column_range *range);

// The first few ranges of the columns whose `owners` are `owner`, as in "columns 4, 7-99\3".
tb_words phylo_show_columns(const int32_t *owners, int64_t columns, int32_t owner);
