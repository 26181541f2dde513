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
static void fill_triangle(const phylo_alphabet *alphabet, const double *numbers,
                          phylo_process *process) {
    for (int s = 0; s < alphabet->states; s++)
        for (int t = s + 1; t < alphabet->states; t++)
            set_pair(alphabet, process, s, t, numbers ? *numbers++ : 1);
}

static tb_status take_nothing(const phylo_family *family, phylo_model_scanner *scanner) {
    TB_TRY(phylo_take_numbers(scanner, NULL));
    return phylo_check_count(scanner, family->name, 0, NULL);
}

static tb_status take_equal(const phylo_family *family, phylo_model_scanner *scanner,
                            const phylo_alphabet *alphabet, phylo_process *process) {
    fill_triangle(alphabet, NULL, process);
    return take_nothing(family, scanner);
}

// The last number may be left out, and is then 1.
static tb_status take_general(const phylo_family *family, phylo_model_scanner *scanner,
                              const phylo_alphabet *alphabet, phylo_process *process) {
    const int count = alphabet->states * (alphabet->states - 1) / 2;
    TB_TRY(phylo_take_numbers(scanner, NULL));
    if (scanner->count == count - 1)
        scanner->numbers[scanner->count++] = 1;
    TB_TRY(phylo_check_count(scanner, family->name, count, "the upper triangle, by rows"));
    fill_triangle(alphabet, scanner->numbers, process);
    return TB_OK;
}

static tb_status take_dna(const phylo_family *family, phylo_model_scanner *scanner,
                          const phylo_alphabet *alphabet, phylo_process *process) {
    double rates[PHYLO_DNA_PAIRS] = {0};
    TB_TRY(phylo_take_dna_rates(scanner, family->name, family->dna, rates));
    fill_triangle(alphabet, rates, process);
    return TB_OK;
}

// Two codons exchange only if they differ at one position. Transitions (A-G, C-T) flip its high
// bit.
static void fill_codons(double kappa, double omega, const phylo_alphabet *alphabet,
                        phylo_process *process) {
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

// IQ-TREE's GY has its numbers the other way round.
static tb_status take_gy94(const phylo_family *family, phylo_model_scanner *scanner,
                           const phylo_alphabet *alphabet, phylo_process *process) {
    const bool omega_first = strcmp(family->name, "GY") == 0;
    TB_TRY(phylo_take_numbers(scanner, omega_first ? "0.5,2" : "2,0.5"));
    TB_TRY(
        phylo_check_count(scanner, family->name, 2, omega_first ? "omega,kappa" : "kappa,omega"));
    fill_codons(scanner->numbers[omega_first], scanner->numbers[!omega_first], alphabet, process);
    return TB_OK;
}

tb_status phylo_fill_protein(const tb_source *source, const phylo_alphabet *alphabet,
                             phylo_process *process) {
    double numbers[PHYLO_PROTEIN_NUMBERS];
    const double *next = numbers;
    TB_TRY(phylo_protein_parse(source, numbers));
    for (int s = 0; s < alphabet->states; s++)
        for (int t = 0; t < s; t++)
            set_pair(alphabet, process, s, t, *next++);
    memcpy(process->frequencies, next, (size_t)alphabet->states * sizeof *next);
    return TB_OK;
}

static tb_status take_protein(const phylo_family *family, phylo_model_scanner *scanner,
                              const phylo_alphabet *alphabet, phylo_process *process) {
    TB_TRY(take_nothing(family, scanner));
    return phylo_fill_protein(&(tb_source){family->name, .text = (char *)family->matrix}, alphabet,
                              process);
}

static const struct {
    const char *names;
    phylo_family family;
} others[] = {
    {"POISSON", {PHYLO_PROTEIN, 20, .take = take_equal}},
    {"GTR20,PROTGTR", {PHYLO_PROTEIN, 20, .take = take_general}},
    {"GY94,GY", {PHYLO_CODONS, .take = take_gy94}},
    {"JC2,GTR2,BIN", {PHYLO_MULTISTATE, 2, .take = take_general}},
};

// MULTI5_MK or MULTI5_GTR
static bool find_multistate(const char *name, phylo_family *family) {
    if (strncmp(name, "MULTI", strlen("MULTI")) != 0)
        return false;
    char *rest = NULL;
    const long count = strtol(name + strlen("MULTI"), &rest, 10);
    *family =
        (phylo_family){PHYLO_MULTISTATE, count < 0 || count > PHYLO_MAX_STATES ? 0 : (int)count,
                       .take = strcmp(rest, "_MK") == 0 ? take_equal : take_general};
    return tb_listed("_MK,_GTR", rest);
}

static bool find_family(const char *name, phylo_family *family) {
    *family = (phylo_family){PHYLO_DNA, 4, .take = take_dna};
    if (phylo_dna_named(name, &family->dna))
        return true;
    *family = (phylo_family){PHYLO_PROTEIN, 20, take_protein, .matrix = phylo_protein_named(name)};
    if (family->matrix)
        return true;
    for (int i = 0; i < TB_COUNT(others); i++)
        if (tb_listed(others[i].names, name)) {
            *family = others[i].family;
            return true;
        }
    return find_multistate(name, family);
}

bool phylo_family_named(const char *name, phylo_family *family) {
    const bool found = find_family(name, family);
    family->name = name;
    return found;
}

tb_status phylo_refuse_family(const char *name) {
    if (tb_listed("MK,MULTI", name))
        return TB_FAIL(TB_BAD_INPUT, "say how many states there are, as in MULTI3_MK");
    char *names = tb_copy("JC,F81,K80,HKY,TN,K3P,TPM2,TPM3,TIM,TIM2,TIM3,TVM,SYM,GTR,GY94");
    phylo_list_proteins(&names);
    tb_set_reason("it starts neither with a matrix file that exists, nor with one of "
                  "%s,MULTI<n>_MK,MULTI<n>_GTR,MIX%s",
                  names, tb_suggest(names, name).text);
    free(names);
    return TB_BAD_INPUT;
}

void phylo_fill_codon_frequencies(const phylo_alphabet *alphabet, const double *bases, int stride,
                                  phylo_process *process) {
    for (int s = 0; s < alphabet->states; s++) {
        const int codon = alphabet->codon[s];
        process->frequencies[s] =
            bases[codon / 16] * bases[stride + codon / 4 % 4] * bases[2 * stride + codon % 4];
    }
}
