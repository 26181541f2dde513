// Substitution processes, and their named families.
#pragma once

#include "core/base/source.h"
#include "core/phylo/problem.h"
#include "datasets/phylo/alphabet.h"
#include "datasets/phylo/dna.h"

typedef enum {
    PHYLO_OWN_FREQUENCIES, // The string has not said.
    PHYLO_GIVEN_FREQUENCIES,
    PHYLO_COUNTED,     // From the data: each state,
    PHYLO_COUNTED_1X4, // or the codons' bases,
    PHYLO_COUNTED_3X4, // or the bases of each position.
} phylo_frequency_rule;

// Q[s][t] = exchangeabilities[s][t] frequencies[t], up to its scale.
typedef struct {
    double *exchangeabilities;
    double frequencies[PHYLO_MAX_STATES];
    phylo_frequency_rule rule;
    double rate, weight; // In a mixture.
} phylo_process;

typedef struct phylo_family {
    phylo_data_type type;
    int states; // But for codons, where the genetic code decides.
    // Takes the numbers in its braces, and fills in the process.
    tb_status (*take)(const struct phylo_family *family, phylo_model_scanner *scanner,
                      const phylo_alphabet *alphabet, phylo_process *process);
    const char *name;
    phylo_dna_model dna;
    const char *matrix; // The text of a protein model's file.
} phylo_family;

// The name is in upper case, and outlives the family.
bool phylo_family_named(const char *name, phylo_family *family);

// Fails, and says what names there are.
tb_status phylo_refuse_family(const char *name);

// From a matrix in PAML's format.
tb_status phylo_fill_protein(const tb_source *source, const phylo_alphabet *alphabet,
                             phylo_process *process);

// Sets codons' frequencies to the products of their bases'. `bases` is [position][base], with
// `stride` 4, or one set for all positions, with `stride` 0.
void phylo_fill_codon_frequencies(const phylo_alphabet *alphabet, const double *bases, int stride,
                                  phylo_process *process);
