// model   = (process | "MIX{" process [":" rate [":" weight]] {"," ...} "}") {"+" option}
// process = (name ["{" numbers "}"] | file) ["+F..."]
#include "datasets/phylo/model_parser.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "datasets/phylo/model_options.h"
#include "datasets/phylo/processes.h"
#include "datasets/phylo/protein.h"

typedef struct {
    phylo_model *model;
    tb_pool *pool;
    const char *genetic_code;
    phylo_model_scanner scanner;
} parser;

static tb_status add_process(parser *p, phylo_data_type type, int states, phylo_process **process) {
    phylo_model *model = p->model;
    phylo_alphabet alphabet = {type, .states = states};
    if (type == PHYLO_CODONS)
        TB_TRY(phylo_codon_alphabet(p->genetic_code ? p->genetic_code : "standard", &alphabet));
    if (alphabet.states < 2)
        return TB_FAIL(TB_BAD_INPUT, "a model has from 2 to %d states", PHYLO_MAX_STATES);
    if (model->process_count == PHYLO_MAX_PROCESSES)
        return TB_FAIL(TB_BAD_INPUT, "a mixture has at most %d parts", PHYLO_MAX_PROCESSES);
    if (model->process_count > 0 &&
        (type != model->alphabet.type || alphabet.states != model->alphabet.states))
        return TB_FAIL(TB_BAD_INPUT, "the parts of a mixture must have the same states");
    model->alphabet = alphabet;
    *process = &model->processes[model->process_count++];
    (*process)->rate = (*process)->weight = 1;
    for (int s = 0; s < alphabet.states; s++)
        (*process)->frequencies[s] = 1;
    return tb_pool_take(p->pool, alphabet.states, alphabet.states * sizeof(double),
                        &(*process)->exchangeabilities);
}

static tb_status take_process(parser *p) {
    const tb_words name = phylo_take_model_name(&p->scanner.at);
    phylo_family family;
    phylo_process *process = NULL;
    if (!phylo_family_named(name.text, &family))
        return phylo_refuse_family(name.text);
    TB_TRY(add_process(p, family.type, family.states, &process));
    return family.take(&family, &p->scanner, &p->model->alphabet, process);
}

static tb_status take_file(parser *p, const char *path) {
    phylo_process *process = NULL;
    tb_source source;
    TB_TRY(add_process(p, PHYLO_PROTEIN, (int)strlen(PHYLO_AMINO_ACIDS), &process));
    TB_TRY(tb_source_read(path, p->pool, &source));
    p->scanner.at += strlen(path);
    return phylo_fill_protein(&source, &p->model->alphabet, process);
}

static tb_status take_part(parser *p) {
    phylo_model_scanner *scanner = &p->scanner;
    TB_TRY(take_process(p));
    phylo_process *process = &p->model->processes[p->model->process_count - 1];
    if (phylo_take_model_mark(scanner, '+'))
        TB_TRY(phylo_take_part_option(scanner, p->model));
    if (phylo_take_model_mark(scanner, ':'))
        TB_TRY(phylo_take_number(scanner, &process->rate));
    return phylo_take_model_mark(scanner, ':') ? phylo_take_number(scanner, &process->weight)
                                               : TB_OK;
}

static tb_status take_mixture(parser *p) {
    do
        TB_TRY(take_part(p));
    while (phylo_take_model_mark(&p->scanner, ','));
    return phylo_take_model_mark(&p->scanner, '}')
               ? TB_OK
               : phylo_expected(&p->scanner, "',' or the '}' of MIX");
}

static bool starts_mixture(const char **at) {
    return strcmp(phylo_take_model_name(at).text, "MIX") == 0 && *(*at)++ == '{';
}

static bool starts_with_family(const char *text) {
    phylo_family family;
    const tb_words name = phylo_take_model_name(&text);
    return phylo_family_named(name.text, &family) && strchr("{+", text[strspn(text, " ")]);
}

// A path may hold '+' too, so the longest start that is a file counts.
char *phylo_model_file(const char *text) {
    if (starts_with_family(text))
        return NULL;
    char *path = tb_copy(text);
    struct stat about;
    for (char *plus = path + strlen(path); plus; plus = strrchr(path, '+')) {
        *plus = '\0';
        if (stat(path, &about) == 0 && S_ISREG(about.st_mode))
            return path;
    }
    free(path);
    return NULL;
}

bool phylo_looks_like_model(const char *text) {
    char *path = phylo_model_file(text);
    const bool is_file = path;
    free(path);
    return is_file || starts_with_family(text) || strpbrk(text, "{+");
}

static tb_status take_start(parser *p) {
    char *path = phylo_model_file(p->scanner.at);
    const char *after_mix = p->scanner.at;
    if (path) {
        tb_pool_own(p->pool, path);
        return take_file(p, path);
    }
    if (!starts_mixture(&after_mix))
        return take_process(p);
    p->scanner.at = after_mix;
    return take_mixture(p);
}

static tb_status take_model(parser *p) {
    phylo_model *model = p->model;
    TB_TRY(tb_pool_take(p->pool, PHYLO_MAX_PROCESSES, sizeof(phylo_process), &model->processes));
    TB_TRY(tb_pool_take(p->pool, PHYLO_MAX_NUMBERS + 1, sizeof(double), &p->scanner.numbers));
    TB_TRY(take_start(p));
    TB_TRY(phylo_take_options(&p->scanner, model));
    phylo_spell(&p->scanner, "");
    return TB_OK;
}

tb_status phylo_model_parse(const char *text, const char *genetic_code, tb_pool *pool,
                            phylo_model *model) {
    *model = (phylo_model){.speed = 1};
    parser p = {model, pool, genetic_code, {text, tb_copy(""), .copied = text}};
    const tb_status status = take_model(&p);
    tb_pool_own(pool, p.scanner.spelled);
    model->text = p.scanner.spelled;
    return status == TB_BAD_INPUT ? TB_FAIL(status, "the model %.300s: %s", text, tb_reason())
                                  : status;
}
