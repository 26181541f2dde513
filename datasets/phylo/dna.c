#include "datasets/phylo/dna.h"

#include <string.h>

// Names that differ only in whether the frequencies are equal share a row, since +F decides that.
static const struct {
    const char *names;
    phylo_dna_model model;
} models[] = {
    {"JC,JC69,F81", {"000000"}},
    {"HKY,HKY85,K80,K2P", {"010010"}},
    {"TN,TN93,TRN,TNE,TNEF,TN93EF,TRNE,TRNEF", {"010020"}},
    {"K3P,K81,TPM1,K3PU,K3PUF,K81U,K81UF,TPM1U,TPM1UF", {"012210"}},
    {"TPM2,TPM2U,TPM2UF", {"010212"}},
    {"TPM3,TPM3U,TPM3UF", {"012012"}},
    {"TIM,TIME,TIMEF,TIM1,TIM1E,TIM1EF,TIM1UF", {"012230"}},
    {"TIM2,TIM2E,TIM2EF,TIM2UF", {"010232"}},
    {"TIM3,TIM3E,TIM3EF,TIM3UF", {"012032"}},
    {"TVM,TVME,TVMEF", {"012314"}},
    {"GTR,REV,SYM", {"012345"}},
};

static const char *const pair_names[PHYLO_DNA_PAIRS] = {"ac", "ag", "at", "cg", "ct", "gt"};
static const double default_rates[PHYLO_DNA_PAIRS] = {1.2, 4, 0.8, 1.1, 5, 1};

static int first_pair_like(const char *digits, int pair) {
    return (int)(strchr(digits, digits[pair]) - digits);
}

bool phylo_dna_named(const char *name, phylo_dna_model *model) {
    for (int i = 0; i < TB_COUNT(models); i++)
        if (tb_listed(models[i].names, name)) {
            *model = models[i].model;
            return true;
        }
    const char *digits = strncmp(name, "DNA", strlen("DNA")) == 0 ? name + strlen("DNA") : name;
    if (strspn(digits, "0123456789") != PHYLO_DNA_PAIRS || digits[PHYLO_DNA_PAIRS])
        return false;
    *model = (phylo_dna_model){""};
    for (int pair = 0, next = '0'; pair < PHYLO_DNA_PAIRS; pair++) {
        const int first = first_pair_like(digits, pair);
        model->classes[pair] = (char)(first < pair ? model->classes[first] : next++);
    }
    return true;
}

// IQ-TREE's numbers: the first pair of each class but G-T's, whose rate is 1.
typedef struct {
    int count;
    tb_words names, defaults;
} free_rates;

static free_rates free_rates_of(const char *classes) {
    free_rates found = {0};
    for (int pair = 0; pair < PHYLO_DNA_PAIRS; pair++)
        if (first_pair_like(classes, pair) == pair && classes[pair] != classes[5]) {
            const char *comma = found.count++ ? "," : "";
            found.names = tb_show("%s%s%s", found.names.text, comma, pair_names[pair]);
            found.defaults = tb_show("%s%s%g", found.defaults.text, comma, default_rates[pair]);
        }
    if (strcmp(classes, "010010") == 0)
        return (free_rates){1, {"kappa"}, {"2"}};
    if (found.count == PHYLO_DNA_PAIRS - 1)
        found.defaults = tb_show("%s,1", found.defaults.text);
    return found;
}

static tb_status take_every_pair(const phylo_model_scanner *scanner, const char *name,
                                 const char *classes, double *rates) {
    for (int pair = 0; pair < PHYLO_DNA_PAIRS; pair++) {
        const int first = first_pair_like(classes, pair);
        rates[pair] = scanner->numbers[pair];
        if (rates[pair] != rates[first])
            return TB_FAIL(TB_BAD_INPUT, "%s has one rate for %s and %s, not %g and %g", name,
                           pair_names[first], pair_names[pair], rates[first], rates[pair]);
    }
    return TB_OK;
}

// RAxML-NG writes every class, with '/' between them. With commas, IQ-TREE would take the last for
// G-T's, so such a list is read only where the two agree.
tb_status phylo_take_dna_rates(phylo_model_scanner *scanner, const char *name,
                               phylo_dna_model model, double rates[PHYLO_DNA_PAIRS]) {
    const free_rates own = free_rates_of(model.classes);
    const int unit_class = model.classes[5] - '0';
    TB_TRY(phylo_take_numbers(scanner, own.count ? own.defaults.text : NULL));
    if (scanner->count == PHYLO_DNA_PAIRS)
        return take_every_pair(scanner, name, model.classes, rates);
    const bool has_every_class = own.count > 0 && scanner->count == own.count + 1 &&
                                 (scanner->has_slashes || unit_class == own.count);
    if (!has_every_class && phylo_check_count(scanner, name, own.count, own.names.text) != TB_OK)
        return own.count ? TB_FAIL(TB_BAD_INPUT, "%s; or %d between '/', as RAxML-NG writes them",
                                   tb_reason(), own.count + 1)
                         : TB_BAD_INPUT;
    for (int pair = 0; pair < PHYLO_DNA_PAIRS; pair++) {
        const int index = model.classes[pair] - '0';
        if (has_every_class || index < unit_class)
            rates[pair] = scanner->numbers[index];
        else
            rates[pair] = index == unit_class ? 1 : scanner->numbers[index - 1];
    }
    return TB_OK;
}
