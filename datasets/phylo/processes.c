#include "datasets/phylo/processes.h"

#include <stdlib.h>
#include <string.h>

#include "datasets/phylo/protein.h"

static void set_pair(const phylo_alphabet *alphabet, phylo_process *process, int s, int t,
                     double value) {
    process->exchangeabilities[s * alphabet->states + t] = value;
    process->exchangeabilities[t * alphabet->states + s] = value;
}

// The upper triangle, by rows. Without numbers, all ones.
static void fill_general(const phylo_alphabet *alphabet, const double *numbers,
                         phylo_process *process) {
    for (int s = 0; s < alphabet->states; s++)
        for (int t = s + 1; t < alphabet->states; t++)
            set_pair(alphabet, process, s, t, numbers ? *numbers++ : 1);
}

static void fill_equal(const phylo_alphabet *alphabet, const double *numbers,
                       phylo_process *process) {
    fill_general(alphabet, NULL, process);
}

static void fill_hky(const phylo_alphabet *alphabet, const double *numbers,
                     phylo_process *process) {
    fill_general(alphabet, (const double[]){1, numbers[0], 1, 1, numbers[0], 1}, process);
}

// Two codons exchange only if they differ at one position. Transitions (A-G, C-T) flip its high
// bit.
static void fill_gy94(const phylo_alphabet *alphabet, const double *numbers,
                      phylo_process *process) {
    const double kappa = numbers[0], omega = numbers[1];
    for (int s = 0; s < alphabet->states; s++)
        for (int change = 0; change < 9; change++) {
            const int flip = change % 3 + 1, from = alphabet->codon[s];
            const int to = from ^ flip << 2 * (change / 3);
            const bool synonymous = alphabet->amino_acid[from] == alphabet->amino_acid[to];
            if (alphabet->codon_state[to] >= 0)
                set_pair(alphabet, process, s, alphabet->codon_state[to],
                         (flip == 2 ? kappa : 1) * (synonymous ? 1 : omega));
        }
}

void phylo_fill_protein(const phylo_alphabet *alphabet, const double *numbers,
                        phylo_process *process) {
    for (int s = 0; s < alphabet->states; s++)
        for (int t = 0; t < s; t++)
            set_pair(alphabet, process, s, t, *numbers++);
    memcpy(process->frequencies, numbers, (size_t)alphabet->states * sizeof *numbers);
}

static void fill_lg(const phylo_alphabet *alphabet, const double *numbers, phylo_process *process) {
    phylo_fill_protein(alphabet, phylo_lg, process);
}

static void fill_wag(const phylo_alphabet *alphabet, const double *numbers,
                     phylo_process *process) {
    phylo_fill_protein(alphabet, phylo_wag, process);
}

static const phylo_family families[] = {
    {"JC,JC69,F81", PHYLO_DNA, .fill = fill_equal},
    {"HKY,HKY85,K80,K2P", PHYLO_DNA, "kappa", "2", 1, fill_hky},
    {"GTR", PHYLO_DNA, "ac,ag,at,cg,ct,gt", "1.2,4,0.8,1.1,5,1", 6, fill_general},
    {"LG", PHYLO_PROTEIN, .fill = fill_lg},
    {"WAG", PHYLO_PROTEIN, .fill = fill_wag},
    {"GY94,GY", PHYLO_CODONS, "kappa,omega", "2,0.5", 2, fill_gy94},
    {"_MK", PHYLO_MULTISTATE, .fill = fill_equal},
    {"_GTR", PHYLO_MULTISTATE, "the upper triangle, by rows", .fill = fill_general},
};

const phylo_family *phylo_family_named(const char *name, int *states) {
    const bool multistate = strncmp(name, "MULTI", strlen("MULTI")) == 0;
    char *rest = NULL;
    const long count = multistate ? strtol(name + strlen("MULTI"), &rest, 10) : 0;
    *states = count < 0 || count > PHYLO_MAX_STATES ? 0 : (int)count;
    for (int i = 0; i < TB_COUNT(families); i++)
        if (multistate == (families[i].type == PHYLO_MULTISTATE) &&
            tb_listed(families[i].names, multistate ? rest : name))
            return &families[i];
    return NULL;
}

void phylo_fill_codon_frequencies(const phylo_alphabet *alphabet, const double *bases, int stride,
                                  phylo_process *process) {
    for (int s = 0; s < alphabet->states; s++) {
        const int codon = alphabet->codon[s];
        process->frequencies[s] =
            bases[codon / 16] * bases[stride + codon / 4 % 4] * bases[2 * stride + codon % 4];
    }
}
