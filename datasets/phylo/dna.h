// The time-reversible models of DNA, which differ in the rates that they tie together.
#pragma once

#include "datasets/phylo/model_scanner.h"

enum { PHYLO_DNA_PAIRS = 6 };

// A digit for each of A-C, A-G, A-T, C-G, C-T and G-T. Pairs with one digit have one rate, and the
// digits first appear in rising order.
typedef struct {
    char classes[PHYLO_DNA_PAIRS + 1];
} phylo_dna_model;

// By a name in upper case, or by six such digits in any order, with or without DNA before them.
bool phylo_dna_named(const char *name, phylo_dna_model *model);

// Takes the numbers in its braces, as IQ-TREE or RAxML-NG writes them, and finds the six rates.
tb_status phylo_take_dna_rates(phylo_model_scanner *scanner, const char *name,
                               phylo_dna_model model, double rates[PHYLO_DNA_PAIRS]);
