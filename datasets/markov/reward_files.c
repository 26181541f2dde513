#include "datasets/markov/reward_files.h"

#include <ctype.h>
#include <inttypes.h>

#include "core/markov/operations.h"
#include "datasets/markov/evaluate.h"
#include "datasets/markov/lines.h"

typedef struct {
    const markov_built *built;
    markov_cursor cursor;
    bool of_transitions;
    int64_t states, count;
    markov_transition *entries; // Those that are not 0.
} reader;

// It looks in the comments before the header.
static void read_name(const reader *r, const char **name) {
    static const char mark[] = "Reward structure \"";
    const char *at = strcasestr(r->cursor.source->text, mark);
    if (!at || at > r->cursor.at)
        return;
    at += strlen(mark);
    char *copy = tb_format("%.*s", (int)strcspn(at, "\"\n"), at);
    tb_pool_own(r->built->scope->pool, copy);
    *name = copy;
}

static tb_status expect_line_end(markov_cursor *c, const char *form) {
    if (!markov_at_line_end(c) && (isdigit((unsigned char)*c->at) || *c->at == '.'))
        return MARKOV_FAIL(markov_place_of(c), "this line has too many numbers for '%s'", form);
    markov_skip_line(c);
    return TB_OK;
}

static tb_status read_entry(reader *r) {
    markov_cursor *c = &r->cursor;
    int64_t ends[2] = {0};
    double reward = 0;
    for (int i = 0; i < 1 + r->of_transitions; i++)
        TB_TRY(markov_read_integer(c, "a state's number", 0, r->states - 1, &ends[i]));
    const markov_place place = markov_place_of(c);
    TB_TRY(markov_read_real(c, &reward));
    if (reward < 0)
        return MARKOV_FAIL(place, "the reward %g is negative", reward);
    if (reward > 0)
        r->entries[r->count++] = (markov_transition){(int32_t)ends[0], (int32_t)ends[1], reward};
    return expect_line_end(c, r->of_transitions ? "from to reward" : "state reward");
}

static tb_status read_entries(reader *r) {
    markov_cursor *c = &r->cursor;
    const markov_place header = markov_place_of(c);
    int64_t states = 0, announced = 0, lines = 0;
    TB_TRY(markov_read_integer(c, "the number of states", 0, INT64_MAX, &states));
    if (states != r->states)
        return MARKOV_FAIL(header,
                           "these rewards are for %" PRId64 " states, and the chain has %" PRId64,
                           states, r->states);
    TB_TRY(markov_read_integer(c, "the number of rewards", 0, INT64_MAX, &announced));
    TB_TRY(expect_line_end(c, "states rewards"));
    if (announced > (int64_t)c->source->size / 4)
        return MARKOV_FAIL(header, "the file is too short for %" PRId64 " rewards", announced);
    TB_TRY(tb_pool_take(r->built->scope->pool, announced, sizeof *r->entries, &r->entries));
    for (; lines < announced && markov_find_line(c); lines++)
        TB_TRY(read_entry(r));
    if (lines < announced || markov_find_line(c))
        return MARKOV_FAIL(markov_place_of(c),
                           "the header announces %" PRId64 " rewards, but the file has %s",
                           announced, lines < announced ? tb_show("%" PRId64, lines).text : "more");
    return TB_OK;
}

static tb_status fold(const reader *r, markov_place header, dd *earned) {
    const markov_chain *chain = &r->built->chain;
    dd_forest *f = chain->forest;
    const dd listed = markov_diagram_of(r->built->listing, r->entries, r->count, r->of_transitions);
    TB_TRY(dd_status(f));
    if ((r->of_transitions ? dd_count_entries : dd_count_states)(f, listed) != (double)r->count)
        return MARKOV_FAIL(header, "this file gives a %s two rewards",
                           r->of_transitions ? "transition" : "state");
    *earned = listed;
    if (!r->of_transitions)
        return TB_OK;
    const dd stray = dd_row_sums(f, dd_unless(f, listed, chain->matrix));
    *earned = dd_row_sums(f, dd_and(f, chain->matrix, listed));
    return markov_refuse_states(r->built->scope, header, dd_support(f, stray),
                                "transitions that the chain lacks earn ", stray, "");
}

static tb_status add_file(const markov_built *built, bool of_transitions, bool counts,
                          markov_listed_rewards *rewards) {
    dd_forest *f = built->chain.forest;
    tb_source *source = NULL;
    TB_TRY(markov_read_companion(built->listing, of_transitions ? "trew" : "srew", &source));
    if (!source)
        return TB_OK;
    reader r = {built,
                {source, source->text},
                of_transitions,
                .states = (int64_t)dd_count_states(f, built->chain.states)};
    markov_find_line(&r.cursor);
    const markov_place header = markov_place_of(&r.cursor);
    dd earned = DD_ZERO;
    rewards->exists = true;
    read_name(&r, &rewards->name);
    TB_TRY(read_entries(&r));
    if (counts && !built->scope->types_only)
        TB_TRY(fold(&r, header, &earned));
    rewards->reward = dd_apply(f, DD_PLUS, rewards->reward, earned);
    return markov_refuse_states(built->scope, header, markov_improper(f, rewards->reward),
                                "the rewards add up to ", rewards->reward, "");
}

tb_status markov_read_reward_files(const markov_built *built, bool with_transitions,
                                   markov_listed_rewards *rewards) {
    *rewards = (markov_listed_rewards){.name = ""};
    TB_TRY(add_file(built, false, true, rewards));
    return add_file(built, true, with_transitions, rewards);
}
