// The states of a model, and the letters that stand for them.
#pragma once

#include <stdint.h>

#include "core/base/status.h"

typedef enum {
    PHYLO_UNKNOWN_DATA,
    PHYLO_DNA,
    PHYLO_PROTEIN,
    PHYLO_CODONS,
    PHYLO_MULTISTATE
} phylo_data_type;

#define PHYLO_BASES "ACGT"
#define PHYLO_AMINO_ACIDS "ARNDCQEGHILKMFPSTWYV"
#define PHYLO_MULTISTATE_SYMBOLS "0123456789ABCDEFGHIJKLMNOPQRSTUV"

// A codon is numbered 16 a + 4 b + c by its bases. Its states are the sense codons, in that order.
typedef struct {
    phylo_data_type type;
    int states;
    int table;              // The NCBI's number of the genetic code.
    char amino_acid[64];    // Of each codon; '*' for a stop.
    uint8_t codon[64];      // Of each state.
    int8_t codon_state[64]; // -1 for a stop.
} phylo_alphabet;

// `code` is "standard", "vertebrate-mitochondrial" or the number of an NCBI table.
tb_status phylo_codon_alphabet(const char *code, phylo_alphabet *alphabet);

// The states that a letter in upper case allows, a bit each, or 0 if it means nothing. For codons,
// these are bases. Beyond 32 states, no letter means anything.
uint32_t phylo_letter_states(const phylo_alphabet *alphabet, int letter);

// The letters of a state.
static inline int phylo_site_width(const phylo_alphabet *alphabet) {
    return alphabet->type == PHYLO_CODONS ? 3 : 1;
}

// One letter, or three.
void phylo_spell_state(const phylo_alphabet *alphabet, int state, char letters[4]);

const char *phylo_data_type_name(phylo_data_type type);
