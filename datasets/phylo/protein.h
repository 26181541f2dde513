// Empirical models of amino-acid replacement.
#pragma once

#include "core/base/source.h"

// A model is the lower triangle of its exchangeabilities, by rows, and then its frequencies.
enum { PHYLO_PROTEIN_PAIRS = 190, PHYLO_PROTEIN_NUMBERS = PHYLO_PROTEIN_PAIRS + 20 };

// The text of a file of matrices/, by its name in any letter case, or NULL.
const char *phylo_protein_named(const char *name);

// Adds their names to a list for tb_list_add.
void phylo_list_proteins(char **list);

// PAML's format: those numbers, and then any notes.
tb_status phylo_protein_parse(const tb_source *source, double numbers[PHYLO_PROTEIN_NUMBERS]);
