#include "datasets/markov/transitions.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <strings.h>

#include "datasets/markov/lines.h"
#include "datasets/markov/scope.h"

static const char banner[] = "%%MatrixMarket";

// How far from 1 rounded probabilities may add up: thirds with one digit still do.
static const double rounded_sum_tolerance = 0.1001;

typedef struct {
    markov_cursor cursor;
    markov_transitions *list;
    bool is_market, is_pattern, is_symmetric;
    bool says_discrete;
    int64_t lines; // That the header announces.
} reader;

static bool has_banner(const tb_source *source) {
    return strncasecmp(source->text + strspn(source->text, " \t\n"), banner, strlen(banner)) == 0;
}

bool markov_looks_explicit(const tb_source *source) {
    markov_cursor c = {source, source->text};
    return has_banner(source) || (markov_find_line(&c) && isdigit((unsigned char)*c.at));
}

// Whether the comments before the header hold a word.
static bool says(const reader *r, const char *word) {
    const char *text = r->cursor.source->text;
    for (const char *at = text; at < r->cursor.at; at++)
        if (strncasecmp(at, word, strlen(word)) == 0)
            return true;
    return false;
}

static tb_status read_banner(reader *r) {
    const tb_source *source = r->cursor.source;
    const char *line = source->text + strspn(source->text, " \t\n");
    const tb_words words = tb_show("%.*s", (int)strcspn(line, "\n"), line);
    r->is_pattern = strcasestr(words.text, "pattern");
    r->is_symmetric = strcasestr(words.text, "symmetric");
    if (!strcasestr(words.text, "coordinate") || strcasestr(words.text, "complex") ||
        strcasestr(words.text, "skew") || strcasestr(words.text, "hermitian"))
        return MARKOV_FAIL(((markov_place){source, line}),
                           "a chain must be a real, integer or pattern matrix in coordinate form, "
                           "general or symmetric");
    return TB_OK;
}

static tb_status read_header(reader *r) {
    markov_cursor *c = &r->cursor;
    markov_transitions *list = r->list;
    markov_find_line(c);
    const markov_place place = markov_place_of(c);
    list->continuous = says(r, "(CTMC)");
    r->says_discrete = says(r, "(DTMC)");
    TB_TRY(markov_read_integer(c, "the number of states", 1, MARKOV_MAX_VALUES, &list->states));
    if (r->is_market)
        TB_TRY(markov_read_integer(c, "the number of columns", list->states, list->states,
                                   &(int64_t){0}));
    TB_TRY(markov_read_integer(c, "the number of transitions", 0, INT64_MAX, &r->lines));
    if (!markov_at_line_end(c) && isdigit((unsigned char)*c->at))
        return MARKOV_FAIL(place, "a header of three numbers is an mdp's, which is not supported%s",
                           r->is_market ? "" : "; a Matrix Market file needs its banner");
    markov_skip_line(c);
    if (r->lines > (int64_t)c->source->size / 4)
        return MARKOV_FAIL(place, "the file is too short for %" PRId64 " transitions", r->lines);
    return TB_OK;
}

static tb_status read_transition(reader *r) {
    markov_cursor *c = &r->cursor;
    markov_transitions *list = r->list;
    const markov_place place = markov_place_of(c);
    int64_t ends[2];
    double weight = 1;
    for (int i = 0; i < 2; i++)
        TB_TRY(markov_read_integer(c, "a state's number", r->is_market,
                                   list->states - 1 + r->is_market, &ends[i]));
    if (!r->is_pattern)
        TB_TRY(markov_read_real(c, &weight));
    const int32_t from = (int32_t)ends[0] - r->is_market, to = (int32_t)ends[1] - r->is_market;
    if (weight < 0 && (from != to || !r->is_market))
        return MARKOV_FAIL(place, "the weight %g is negative", weight);
    list->continuous |= weight < 0;
    if (weight > 0)
        list->transitions[list->count++] = (markov_transition){from, to, weight};
    if (weight > 0 && r->is_symmetric && from != to)
        list->transitions[list->count++] = (markov_transition){to, from, weight};
    markov_skip_line(c);
    return TB_OK;
}

// The state whose weights add up to the furthest from 1, of those that have any.
static tb_status find_worst_row(const markov_transitions *list, tb_pool *pool, int64_t *state,
                                double *sum) {
    double *sums = NULL;
    TB_TRY(tb_pool_take(pool, list->states, sizeof *sums, &sums));
    for (int64_t i = 0; i < list->count; i++)
        sums[list->transitions[i].from] += list->transitions[i].weight;
    *sum = 1;
    for (int64_t i = 0; i < list->states; i++)
        if (sums[i] != 0 && fabs(sums[i] - 1) > fabs(*sum - 1))
            *sum = sums[*state = i];
    return TB_OK;
}

static tb_status settle_type(const reader *r, markov_chain_type type, tb_pool *pool) {
    markov_transitions *list = r->list;
    const char *path = r->cursor.source->path;
    if ((type == MARKOV_DTMC && list->continuous) || (type == MARKOV_CTMC && r->says_discrete))
        return TB_FAIL(TB_BAD_INPUT, "%s: --chain-type disagrees with the file, which is a %s",
                       path, type == MARKOV_DTMC ? "CTMC" : "DTMC");
    int64_t state = 0;
    double sum = 1;
    TB_TRY(find_worst_row(list, pool, &state, &sum));
    const bool is_off = fabs(sum - 1) > MARKOV_SUM_TOLERANCE,
               is_near = fabs(sum - 1) <= rounded_sum_tolerance;
    const tb_words row =
        tb_show("the weights out of state %" PRId64 " add up to %.12g", state + r->is_market, sum);
    list->continuous |= type == MARKOV_CTMC;
    if (isinf(sum))
        return TB_FAIL(TB_BAD_INPUT, "%s: %s", path, row.text);
    if (list->continuous || !is_off || (is_near && type == MARKOV_DTMC))
        return TB_OK;
    if (is_near)
        return TB_FAIL(TB_BAD_INPUT,
                       "%s: %s, which is nearly 1; give --chain-type dtmc if they are rounded "
                       "probabilities%s",
                       path, row.text,
                       r->says_discrete ? "" : ", or --chain-type ctmc if they are rates");
    if (r->says_discrete || type == MARKOV_DTMC)
        return TB_FAIL(TB_BAD_INPUT, "%s: %s and not to 1", path, row.text);
    list->continuous = true;
    return TB_OK;
}

tb_status markov_read_transitions(const tb_source *source, markov_chain_type type, tb_pool *pool,
                                  markov_transitions *list) {
    reader r = {{source, source->text}, list, .is_market = has_banner(source)};
    *list = (markov_transitions){.format = r.is_market ? "Matrix Market" : "PRISM transitions"};
    if (r.is_market)
        TB_TRY(read_banner(&r));
    TB_TRY(read_header(&r));
    TB_TRY(tb_pool_take(pool, r.lines * (1 + r.is_symmetric), sizeof *list->transitions,
                        &list->transitions));
    int64_t lines = 0;
    for (; lines < r.lines && markov_find_line(&r.cursor); lines++)
        TB_TRY(read_transition(&r));
    if (lines < r.lines || markov_find_line(&r.cursor))
        return MARKOV_FAIL(markov_place_of(&r.cursor),
                           "the header announces %" PRId64 " transitions, but the file has %s",
                           r.lines, lines < r.lines ? tb_show("%" PRId64, lines).text : "more");
    return settle_type(&r, type, pool);
}
