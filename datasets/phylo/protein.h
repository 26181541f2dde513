// Empirical models of amino-acid replacement.
#pragma once

#include "core/base/source.h"

// A model is the lower triangle of its exchangeabilities, by rows, and then its frequencies.
enum { PHYLO_PROTEIN_PAIRS = 190, PHYLO_PROTEIN_NUMBERS = PHYLO_PROTEIN_PAIRS + 20 };

extern const double phylo_lg[PHYLO_PROTEIN_NUMBERS], phylo_wag[PHYLO_PROTEIN_NUMBERS];

// PAML's format: those numbers, and then any notes.
tb_status phylo_protein_parse(const tb_source *source, double numbers[PHYLO_PROTEIN_NUMBERS]);
