// model   = (process | "MIX{" process [":" rate [":" weight]] {"," ...} "}") {"+" option}
// process = (name ["{" numbers "}"] | file) ["+F..."]
#include "datasets/phylo/model.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "datasets/phylo/processes.h"
#include "datasets/phylo/protein.h"

enum { MAX_NUMBERS = PHYLO_MAX_STATES * PHYLO_MAX_STATES / 2 };

typedef struct {
    phylo_model *model;
    tb_pool *pool;
    const char *genetic_code;
    const char *at;
    char *spelled;      // The string so far, with defaults put in,
    const char *copied; // up to here.
    double *numbers;    // Of the latest braces.
    int count;
    bool has_frequencies, has_invariant;
} parser;

// In upper case.
static tb_words take_name(const char **at) {
    tb_words name = {""};
    *at += strspn(*at, " ");
    for (size_t i = 0; i + 1 < sizeof name.text && (isalnum((unsigned char)**at) || **at == '_');
         i++)
        name.text[i] = (char)toupper((unsigned char)*(*at)++);
    return name;
}

static bool take_mark(parser *p, char mark) {
    const char *next = p->at + strspn(p->at, " ");
    if (*next == mark)
        p->at = next + 1;
    return *next == mark;
}

static tb_status expected(const parser *p, const char *what) {
    return *p->at ? TB_FAIL(TB_BAD_INPUT, "expected %s at '%.40s'", what, p->at)
                  : TB_FAIL(TB_BAD_INPUT, "expected %s at its end", what);
}

static tb_status take_number(parser *p, double *number) {
    char *end = NULL;
    *number = strtod(p->at, &end);
    if (end == p->at || !(*number >= 0 && *number <= 1e12))
        return expected(p, "a number from 0 to 1e12");
    p->at = end;
    return TB_OK;
}

static void spell(parser *p, const char *addition) {
    char *longer = tb_format("%s%.*s%s", p->spelled, (int)(p->at - p->copied), p->copied, addition);
    free(p->spelled);
    p->spelled = longer;
    p->copied = p->at;
}

// Without braces, the numbers are the defaults if there are any.
static tb_status take_numbers(parser *p, const char *defaults) {
    p->count = 0;
    if (!take_mark(p, '{')) {
        if (defaults)
            spell(p, tb_show("{%s}", defaults).text);
        for (char *end = NULL; defaults; defaults = *end ? end + 1 : NULL)
            p->numbers[p->count++] = strtod(defaults, &end);
        return TB_OK;
    }
    do
        TB_TRY(take_number(p, &p->numbers[p->count++]));
    while (p->count < MAX_NUMBERS && (take_mark(p, ',') || take_mark(p, '/')));
    return take_mark(p, '}') ? TB_OK : expected(p, "',' or '}'");
}

static tb_status check_count(const parser *p, const char *name, int count, const char *meaning) {
    if (p->count == count)
        return TB_OK;
    return count ? TB_FAIL(TB_BAD_INPUT, "%s takes %d number%s in braces (%s), not %d", name, count,
                           count == 1 ? "" : "s", meaning, p->count)
                 : TB_FAIL(TB_BAD_INPUT, "%s takes no numbers", name);
}

static tb_status add_process(parser *p, phylo_data_type type, int states, phylo_process **process) {
    phylo_model *model = p->model;
    phylo_alphabet alphabet = {type, .states = type == PHYLO_DNA       ? 4
                                               : type == PHYLO_PROTEIN ? 20
                                                                       : states};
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
    const tb_words name = take_name(&p->at);
    int states = 0;
    const phylo_family *family = phylo_family_named(name.text, &states);
    if (!family)
        return TB_FAIL(
            TB_BAD_INPUT,
            "it starts neither with a matrix file that exists, nor with one of " PHYLO_FAMILY_NAMES
            ",MULTI<n>_MK,MULTI<n>_GTR,MIX%s",
            tb_listed("JTT,DAYHOFF,BLOSUM62,MTREV,MTMAM,CPREV,VT", name.text)
                ? "; give that model as a PAML matrix file"
                : tb_suggest(PHYLO_FAMILY_NAMES, name.text).text);
    phylo_process *process = NULL;
    TB_TRY(add_process(p, family->type, states, &process));
    TB_TRY(take_numbers(p, family->defaults));
    const int count =
        family->numbers && !family->count ? states * (states - 1) / 2 : (int)family->count;
    if (strstr(name.text, "GTR") && p->count == count - 1)
        p->numbers[p->count++] = 1;
    TB_TRY(check_count(p, name.text, count, family->numbers));
    family->fill(&p->model->alphabet, p->numbers, process);
    return TB_OK;
}

static tb_status take_file(parser *p, const char *path) {
    phylo_process *process = NULL;
    tb_source source;
    TB_TRY(add_process(p, PHYLO_PROTEIN, 0, &process));
    TB_TRY(tb_source_read(path, p->pool, &source));
    TB_TRY(phylo_protein_parse(&source, p->numbers));
    phylo_fill_protein(&p->model->alphabet, p->numbers, process);
    p->at += strlen(path);
    return TB_OK;
}

static tb_status set_frequencies(const parser *p, const char *name, phylo_process *process) {
    const phylo_alphabet *alphabet = &p->model->alphabet;
    const int bases = strcmp(name, "F3X4") == 0 ? 12 : strcmp(name, "F1X4") == 0 ? 4 : 0;
    const bool equal = tb_listed("FQ,FE", name);
    if (bases && alphabet->type != PHYLO_CODONS)
        return TB_FAIL(TB_BAD_INPUT, "+%s is for codon models", name);
    if (p->count == 0 && !equal && strcmp(name, "FU") != 0) {
        process->rule = bases == 12 ? PHYLO_COUNTED_3X4 : bases ? PHYLO_COUNTED_1X4 : PHYLO_COUNTED;
        return TB_OK;
    }
    TB_TRY(check_count(p, tb_show("+%s", name).text,
                       equal   ? 0
                       : bases ? bases
                               : alphabet->states,
                       bases ? "the frequencies of A, C, G and T" : "each state's frequency"));
    process->rule = PHYLO_GIVEN_FREQUENCIES;
    if (bases)
        phylo_fill_codon_frequencies(alphabet, p->numbers, bases == 12 ? 4 : 0, process);
    for (int s = 0; s < alphabet->states && !bases; s++)
        process->frequencies[s] = equal ? 1 : p->numbers[s];
    return TB_OK;
}

static bool is_frequency_option(const char *name) {
    return tb_listed("F,FC,FU,FQ,FE,F1X4,F3X4", name);
}

// For the processes from `first` on that have none of their own.
static tb_status take_frequencies(parser *p, const char *name, int first) {
    TB_TRY(take_numbers(p, NULL));
    for (int i = first; i < p->model->process_count; i++)
        if (p->model->processes[i].rule == PHYLO_OWN_FREQUENCIES)
            TB_TRY(set_frequencies(p, name, &p->model->processes[i]));
    return TB_OK;
}

static tb_status take_part(parser *p) {
    TB_TRY(take_process(p));
    const int index = p->model->process_count - 1;
    if (take_mark(p, '+')) {
        const tb_words name = take_name(&p->at);
        if (!is_frequency_option(name.text))
            return TB_FAIL(TB_BAD_INPUT, "within MIX only +F options are allowed, not +%s",
                           name.text);
        TB_TRY(take_frequencies(p, name.text, index));
    }
    if (take_mark(p, ':'))
        TB_TRY(take_number(p, &p->model->processes[index].rate));
    return take_mark(p, ':') ? take_number(p, &p->model->processes[index].weight) : TB_OK;
}

static tb_status take_mixture(parser *p) {
    do
        TB_TRY(take_part(p));
    while (take_mark(p, ','));
    return take_mark(p, '}') ? TB_OK : expected(p, "',' or the '}' of MIX");
}

static tb_status take_invariant(parser *p) {
    TB_TRY(take_numbers(p, "0.2"));
    TB_TRY(check_count(p, "+I", 1, "the invariant share"));
    p->model->invariant = p->numbers[0];
    return p->numbers[0] < 1 ? TB_OK : TB_FAIL(TB_BAD_INPUT, "the share of +I must be under 1");
}

// +G4{shape} or +R2{weight,rate,weight,rate}. Returns 0 for any other name.
static long rate_count_of(const char *name) {
    char *end = NULL;
    const long count = strtol(name + (*name != '\0'), &end, 10);
    if ((*name != 'G' && *name != 'R') || (*end && !(*name == 'G' && strcmp(end, "M") == 0)))
        return 0;
    return end == name + 1 ? 4 : count;
}

static tb_status take_rates(parser *p, const char *name) {
    phylo_model *model = p->model;
    if (rate_count_of(name) > PHYLO_MAX_CATEGORIES)
        return TB_FAIL(TB_BAD_INPUT, "the limit is %d categories", PHYLO_MAX_CATEGORIES);
    model->rate_count = (int)rate_count_of(name);
    if (!name[1])
        spell(p, "4");
    TB_TRY(take_numbers(p, *name == 'G' ? "0.5" : NULL));
    if (*name == 'G') {
        TB_TRY(check_count(p, "+G", 1, "the shape"));
        model->shape = p->numbers[0];
        return model->shape >= 0.001 && model->shape <= 1e5
                   ? TB_OK
                   : TB_FAIL(TB_BAD_INPUT, "the shape of +G must be from 0.001 to 100000");
    }
    TB_TRY(check_count(p, "+R", 2 * model->rate_count, "a weight and a rate for each category"));
    for (int k = 0; k < model->rate_count; k++) {
        model->weights[k] = p->numbers[2 * k];
        model->rates[k] = p->numbers[2 * k + 1];
    }
    return TB_OK;
}

static tb_status take_option(parser *p) {
    const tb_words name = take_name(&p->at);
    const bool frequencies = is_frequency_option(name.text),
               invariant = tb_listed("I,IU", name.text);
    if (!frequencies && !invariant && rate_count_of(name.text) < 1)
        return TB_FAIL(TB_BAD_INPUT, "+%s is none of +F, +FQ, +F1X4, +F3X4, +I, +G4 and +R4",
                       name.text);
    if (frequencies ? p->has_frequencies : invariant ? p->has_invariant : p->model->rate_count > 0)
        return TB_FAIL(TB_BAD_INPUT, "+%s repeats or contradicts an option before it", name.text);
    p->has_frequencies |= frequencies;
    p->has_invariant |= invariant;
    return frequencies ? take_frequencies(p, name.text, 0)
           : invariant ? take_invariant(p)
                       : take_rates(p, name.text);
}

static bool starts_mixture(const char **at) {
    return strcmp(take_name(at).text, "MIX") == 0 && *(*at)++ == '{';
}

// A path may hold '+' too, so the longest start that is a file counts.
char *phylo_model_file(const char *text) {
    const char *rest = text;
    int states = 0;
    if (phylo_family_named(take_name(&rest).text, &states) && strchr("{+", *rest))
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

static tb_status take_start(parser *p) {
    char *path = phylo_model_file(p->at);
    const char *after_mix = p->at;
    const bool mixed = !path && starts_mixture(&after_mix);
    p->at = mixed ? after_mix : p->at;
    const tb_status status = path ? take_file(p, path) : mixed ? take_mixture(p) : take_process(p);
    free(path);
    return status;
}

static tb_status take_model(parser *p) {
    phylo_model *model = p->model;
    TB_TRY(tb_pool_take(p->pool, PHYLO_MAX_PROCESSES, sizeof(phylo_process), &model->processes));
    TB_TRY(tb_pool_take(p->pool, MAX_NUMBERS + 1, sizeof(double), &p->numbers));
    TB_TRY(take_start(p));
    while (take_mark(p, '+'))
        TB_TRY(take_option(p));
    if (p->at[strspn(p->at, " ")])
        return expected(p, "'+' and an option");
    if (model->rate_count == 0)
        model->rates[0] = model->weights[0] = model->rate_count = 1;
    if (model->process_count * (model->rate_count + (model->invariant > 0)) > PHYLO_MAX_CATEGORIES)
        return TB_FAIL(TB_BAD_INPUT, "the limit is %d categories", PHYLO_MAX_CATEGORIES);
    spell(p, "");
    char *text = NULL;
    TB_TRY(tb_pool_take(p->pool, (int64_t)strlen(p->spelled) + 1, 1, &text));
    model->text = memcpy(text, p->spelled, strlen(p->spelled));
    return TB_OK;
}

tb_status phylo_model_parse(const char *text, const char *genetic_code, tb_pool *pool,
                            phylo_model *model) {
    *model = (phylo_model){0};
    parser p = {model, pool, genetic_code, text, tb_copy(""), .copied = text};
    const tb_status status = take_model(&p);
    free(p.spelled);
    return status == TB_BAD_INPUT ? TB_FAIL(status, "--model %.300s: %s", text, tb_reason())
                                  : status;
}
