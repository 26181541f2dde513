#include "datasets/phylo/model_options.h"

#include <stdlib.h>
#include <string.h>

#include "datasets/phylo/gamma.h"
#include "datasets/phylo/processes.h"

#define FREQUENCY_OPTIONS "F,FC,FO,X,FU,FQ,FE,F1X4,F3X4"

static const double default_shape = 0.5;

static tb_status set_codon_frequencies(const phylo_model_scanner *scanner, const char *name,
                                       const phylo_alphabet *alphabet, phylo_process *process) {
    const bool by_position = strcmp(name, "F3X4") == 0;
    if (alphabet->type != PHYLO_CODONS)
        return TB_FAIL(TB_BAD_INPUT, "+%s is for codon models", name);
    if (scanner->count == 0) {
        process->rule = by_position ? PHYLO_COUNTED_3X4 : PHYLO_COUNTED_1X4;
        return TB_OK;
    }
    TB_TRY(phylo_check_count(scanner, tb_show("+%s", name).text, by_position ? 12 : 4,
                             "the frequencies of A, C, G and T"));
    process->rule = PHYLO_GIVEN_FREQUENCIES;
    phylo_fill_codon_frequencies(alphabet, scanner->numbers, by_position ? 4 : 0, process);
    return TB_OK;
}

static tb_status set_frequencies(const phylo_model_scanner *scanner, const char *name,
                                 const phylo_alphabet *alphabet, phylo_process *process) {
    const bool equal = tb_listed("FQ,FE", name);
    if (tb_listed("F1X4,F3X4", name))
        return set_codon_frequencies(scanner, name, alphabet, process);
    if (scanner->count == 0 && tb_listed("F,FC,FO,X", name)) {
        process->rule = PHYLO_COUNTED;
        return TB_OK;
    }
    TB_TRY(phylo_check_count(scanner, tb_show("+%s", name).text, equal ? 0 : alphabet->states,
                             "each state's frequency"));
    process->rule = PHYLO_GIVEN_FREQUENCIES;
    for (int s = 0; s < alphabet->states; s++)
        process->frequencies[s] = equal ? 1 : scanner->numbers[s];
    return TB_OK;
}

// For the processes that have none of their own.
static tb_status take_frequencies(phylo_model_scanner *scanner, const char *name,
                                  phylo_model *model) {
    TB_TRY(phylo_take_numbers(scanner, NULL));
    for (int i = 0; i < model->process_count; i++)
        if (model->processes[i].rule == PHYLO_OWN_FREQUENCIES)
            TB_TRY(set_frequencies(scanner, name, &model->alphabet, &model->processes[i]));
    return TB_OK;
}

tb_status phylo_take_part_option(phylo_model_scanner *scanner, phylo_model *model) {
    const tb_words name = phylo_take_model_name(&scanner->at);
    if (!tb_listed(FREQUENCY_OPTIONS, name.text))
        return TB_FAIL(TB_BAD_INPUT, "within MIX only +F options are allowed, not +%s", name.text);
    TB_TRY(phylo_take_numbers(scanner, NULL));
    return set_frequencies(scanner, name.text, &model->alphabet,
                           &model->processes[model->process_count - 1]);
}

// Some releases of IQ-TREE print it twice before +R.
static tb_status take_invariant(phylo_model_scanner *scanner, const char *name,
                                phylo_model *model) {
    const char *start = scanner->at - strlen("+I");
    const size_t length = 1 + strcspn(start + 1, "+");
    if (strncmp(start, start + length, length) == 0 && start[2 * length] == '+') {
        phylo_spell(scanner, "");
        scanner->copied = scanner->at += length;
    }
    TB_TRY(phylo_take_numbers(scanner, "0.2"));
    TB_TRY(phylo_check_count(scanner, "+I", 1, "the invariant share"));
    model->invariant = scanner->numbers[0];
    return model->invariant < 1 ? TB_OK : TB_FAIL(TB_BAD_INPUT, "the share of +I must be under 1");
}

// Of G4, G4M, G4A or R2. It is 0 for any other name.
static long rate_count_of(const char *name) {
    char *end = NULL;
    const long count = strtol(name + (*name != '\0'), &end, 10);
    if ((*name != 'G' && *name != 'R') || (*end && !(*name == 'G' && tb_listed("M,A", end))))
        return 0;
    return end == name + 1 ? 4 : count;
}

static tb_status take_gamma(phylo_model_scanner *scanner, bool medians, phylo_model *model) {
    TB_TRY(phylo_take_numbers(scanner, tb_show("%g", default_shape).text));
    TB_TRY(phylo_check_count(scanner, "+G", 1, "the shape"));
    model->shape = scanner->numbers[0];
    model->takes_medians = medians;
    return model->shape >= 0.001 && model->shape <= 1e5
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "the shape of +G must be from 0.001 to 100000");
}

// RAxML-NG's {rates}{weights}, whose rates have been read.
static tb_status take_rates_then_weights(phylo_model_scanner *scanner, phylo_model *model) {
    memcpy(model->rates, scanner->numbers, (size_t)model->rate_count * sizeof(double));
    TB_TRY(phylo_take_numbers(scanner, NULL));
    if (scanner->count > 0)
        TB_TRY(phylo_check_count(scanner, "+R", model->rate_count, "after the rates, the weights"));
    for (int k = 0; k < model->rate_count; k++)
        model->weights[k] = scanner->count ? scanner->numbers[k] : 1;
    return TB_OK;
}

static tb_status take_free_rates(phylo_model_scanner *scanner, phylo_model *model) {
    tb_string defaults = {0};
    if (scanner->at[strspn(scanner->at, " ")] != '{') {
        phylo_gamma_means(default_shape, model->rate_count, model->rates);
        for (int k = 0; k < model->rate_count; k++)
            tb_append(&defaults, tb_show("%s1,%.4g", k ? "," : "", model->rates[k]).text);
    }
    const tb_status status = phylo_take_numbers(scanner, defaults.text);
    free(defaults.text);
    TB_TRY(status);
    if (scanner->count == model->rate_count && (scanner->has_slashes || *scanner->at == '{'))
        return take_rates_then_weights(scanner, model);
    TB_TRY(phylo_check_count(scanner, "+R", 2 * model->rate_count,
                             "a weight and a rate for each category"));
    for (int k = 0; k < model->rate_count; k++) {
        model->weights[k] = scanner->numbers[2 * k];
        model->rates[k] = scanner->numbers[2 * k + 1];
    }
    return TB_OK;
}

static tb_status take_rates(phylo_model_scanner *scanner, const char *name, phylo_model *model) {
    if (rate_count_of(name) > PHYLO_MAX_CATEGORIES)
        return TB_FAIL(TB_BAD_INPUT, "the limit is %d categories", PHYLO_MAX_CATEGORIES);
    model->rate_count = (int)rate_count_of(name);
    if (!name[1])
        phylo_spell(scanner, "4");
    return *name == 'G' ? take_gamma(scanner, strchr(name, 'A'), model)
                        : take_free_rates(scanner, model);
}

static tb_status take_ascertainment(phylo_model_scanner *scanner, const char *name,
                                    phylo_model *model) {
    model->variable_only = true;
    return TB_OK;
}

static tb_status take_speed(phylo_model_scanner *scanner, const char *name, phylo_model *model) {
    TB_TRY(phylo_take_numbers(scanner, "1"));
    TB_TRY(phylo_check_count(scanner, "+B", 1, "the factor of every length"));
    model->speed = scanner->numbers[0];
    return model->speed >= PHYLO_MIN_SPEED && model->speed <= PHYLO_MAX_SPEED
               ? TB_OK
               : TB_FAIL(TB_BAD_INPUT, "the factor of +B must be from %g to %g", PHYLO_MIN_SPEED,
                         PHYLO_MAX_SPEED);
}

// A model takes one of each row.
static const struct {
    const char *names;
    tb_status (*take)(phylo_model_scanner *scanner, const char *name, phylo_model *model);
} options[] = {
    {FREQUENCY_OPTIONS, take_frequencies}, {"I,IU,IO", take_invariant}, {"G", take_rates},
    {"ASC,ASC_LEWIS", take_ascertainment}, {"B,BU,BO", take_speed},
};

static tb_status take_option(phylo_model_scanner *scanner, phylo_model *model, bool *taken) {
    const tb_words name = phylo_take_model_name(&scanner->at);
    if (!*name.text)
        return phylo_expected(scanner, "an option, such as G4,");
    const char *kind = rate_count_of(name.text) > 0 ? "G" : name.text;
    for (int i = 0; i < TB_COUNT(options); i++) {
        if (!tb_listed(options[i].names, kind))
            continue;
        if (taken[i])
            return TB_FAIL(TB_BAD_INPUT, "+%s repeats or contradicts an option before it",
                           name.text);
        taken[i] = true;
        return options[i].take(scanner, name.text, model);
    }
    if (strncmp(name.text, "ASC_", strlen("ASC_")) == 0)
        return TB_FAIL(TB_BAD_INPUT, "+%s is not supported; +ASC is Lewis's correction", name.text);
    return TB_FAIL(TB_BAD_INPUT, "+%s is none of +F, +FQ, +F1X4, +F3X4, +I, +G4, +R4, +ASC and +B",
                   name.text);
}

tb_status phylo_take_options(phylo_model_scanner *scanner, phylo_model *model) {
    bool taken[TB_COUNT(options)] = {0};
    while (phylo_take_model_mark(scanner, '+'))
        TB_TRY(take_option(scanner, model, taken));
    if (scanner->at[strspn(scanner->at, " ")])
        return phylo_expected(scanner, "'+' and an option");
    if (model->rate_count == 0)
        model->rates[0] = model->weights[0] = model->rate_count = 1;
    if (model->process_count * (model->rate_count + (model->invariant > 0)) > PHYLO_MAX_CATEGORIES)
        return TB_FAIL(TB_BAD_INPUT, "the limit is %d categories", PHYLO_MAX_CATEGORIES);
    return TB_OK;
}
