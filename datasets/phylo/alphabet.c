#include "datasets/phylo/alphabet.h"

#include <string.h>

#include "core/base/text.h"

// From AAA to TTT.
static const char standard_code[] = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLL"
                                    "EDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF";

// How each of the NCBI's tables differs from the first.
static const char *const code_changes[] = {
    [1] = "",
    [2] = "AGA=* AGG=* ATA=M TGA=W ",
    [3] = "ATA=M CTA=T CTC=T CTG=T CTT=T TGA=W ",
    [4] = "TGA=W ",
    [5] = "AGA=S AGG=S ATA=M TGA=W ",
    [6] = "TAA=Q TAG=Q ",
    [9] = "AAA=N AGA=S AGG=S TGA=W ",
    [10] = "TGA=C ",
    [11] = "",
    [12] = "CTG=S ",
    [13] = "AGA=G AGG=G ATA=M TGA=W ",
    [14] = "AAA=N AGA=S AGG=S TAA=Y TGA=W ",
    [15] = "TAG=Q ",
    [16] = "TAG=L ",
    [21] = "AAA=N AGA=S AGG=S ATA=M TGA=W ",
    [22] = "TAG=L TCA=* ",
    [23] = "TTA=* ",
    [24] = "AGA=S AGG=K TGA=W ",
    [25] = "TGA=G ",
    [26] = "CTG=A ",
    [27] = "TAA=Q TAG=Q TGA=W ",
    [28] = "TAA=Q TAG=Q TGA=W ",
    [29] = "TAA=Y TAG=Y ",
    [30] = "TAA=E TAG=E ",
    [31] = "TAA=E TAG=E TGA=W ",
    [32] = "TAG=W ",
    [33] = "AGA=S AGG=K TAA=Y TGA=W ",
};

static int place_in(const char *letters, int letter) {
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? (int)(found - letters) : -1;
}

tb_status phylo_codon_alphabet(const char *code, phylo_alphabet *alphabet) {
    static const char names[] = "standard,vertebrate-mitochondrial";
    int64_t table = strcmp(code, "standard") == 0 ? 1 : 2;
    if (!tb_listed(names, code) && (!tb_parse_integer(code, &table) || table < 1 ||
                                    table >= TB_COUNT(code_changes) || !code_changes[table]))
        return TB_FAIL(TB_BAD_INPUT,
                       "--genetic-code %s: write standard, vertebrate-mitochondrial, or the number "
                       "of an NCBI table (1-6, 9-16, 21-33)%s",
                       code, tb_suggest(names, code).text);
    *alphabet = (phylo_alphabet){.type = PHYLO_CODONS, .table = (int)table};
    memcpy(alphabet->amino_acid, standard_code, sizeof alphabet->amino_acid);
    for (const char *change = code_changes[table]; *change; change += strlen("TGA=W ")) {
        int codon = 0;
        for (int i = 0; i < 3; i++)
            codon = 4 * codon + (place_in(PHYLO_BASES, change[i]) & 3);
        alphabet->amino_acid[codon] = change[4];
    }
    for (int codon = 0; codon < 64; codon++) {
        const bool sense = alphabet->amino_acid[codon] != '*';
        alphabet->codon_state[codon] = (int8_t)(sense ? alphabet->states : -1);
        if (sense)
            alphabet->codon[alphabet->states++] = (uint8_t)codon;
    }
    return TB_OK;
}

static const char *letters_of(const phylo_alphabet *alphabet) {
    if (alphabet->type == PHYLO_PROTEIN)
        return PHYLO_AMINO_ACIDS;
    return alphabet->type == PHYLO_MULTISTATE ? PHYLO_MULTISTATE_SYMBOLS : PHYLO_BASES;
}

// Each code is followed by the states that it allows. No model has a state for selenocysteine (U),
// pyrrolysine (O) or a stop, so those are missing.
static const char *const *ambiguity_codes(const phylo_alphabet *alphabet) {
    static const char *const none[] = {NULL};
    static const char *const protein[] = {"BND",
                                          "ZQE",
                                          "JIL",
                                          ("X" PHYLO_AMINO_ACIDS),
                                          ("U" PHYLO_AMINO_ACIDS),
                                          ("O" PHYLO_AMINO_ACIDS),
                                          ("*" PHYLO_AMINO_ACIDS),
                                          NULL};
    static const char *const bases[] = {"UT",   "RAG",  "YCT",  "SCG",  "WAT",   "KGT",   "MAC",
                                        "BCGT", "DAGT", "HACT", "VACG", "NACGT", "XACGT", NULL};
    if (alphabet->type == PHYLO_PROTEIN)
        return protein;
    return alphabet->type == PHYLO_MULTISTATE ? none : bases;
}

uint32_t phylo_letter_states(const phylo_alphabet *alphabet, int letter) {
    const char *letters = letters_of(alphabet);
    const int count = alphabet->type == PHYLO_CODONS ? 4 : alphabet->states;
    const int place = place_in(letters, letter);
    if (count > 32)
        return 0;
    if (letter == '-' || letter == '?')
        return (uint32_t)((UINT64_C(1) << count) - 1);
    uint32_t states = place >= 0 && place < count ? 1U << place : 0;
    for (const char *const *code = ambiguity_codes(alphabet); *code; code++)
        for (const char *member = *code + 1; **code == letter && *member; member++)
            states |= 1U << (place_in(letters, *member) & 31);
    return states;
}

void phylo_spell_state(const phylo_alphabet *alphabet, int state, char letters[4]) {
    memset(letters, 0, 4);
    if (alphabet->type != PHYLO_CODONS)
        letters[0] = letters_of(alphabet)[state];
    for (int i = 0; i < 3 && alphabet->type == PHYLO_CODONS; i++)
        letters[i] = PHYLO_BASES[alphabet->codon[state] >> (4 - 2 * i) & 3];
}

const char *phylo_data_type_name(phylo_data_type type) {
    return (const char *[]){"unknown", "DNA", "protein", "codon", "multistate"}[type];
}
