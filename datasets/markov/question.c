#include "datasets/markov/question.h"

#include <math.h>
#include <stdlib.h>

#include "core/markov/operations.h"
#include "datasets/markov/evaluate.h"

// Leaves the set as it is if there is no expression.
static tb_status find_set(const markov_built *built, const markov_expression *e, dd *set) {
    markov_term term = {.value = *set};
    if (e)
        TB_TRY(markov_evaluate_as(built->scope, NULL, e, MARKOV_BOOL, "a set of states", &term));
    if (!built->scope->types_only)
        TB_TRY(markov_refuse_undefined(built->scope, term.undefined, built->chain.states));
    *set = dd_and(built->scope->forest, term.value, built->chain.states);
    return TB_OK;
}

static tb_status find_time(const markov_built *built, const markov_expression *e, double *time) {
    if (!e)
        return TB_OK;
    TB_TRY(markov_evaluate_number(built->scope, NULL, e, MARKOV_DOUBLE, "the time bound", time));
    if (*time < 0)
        return MARKOV_FAIL(e->place, "the time bound %g is negative", *time);
    if (!built->chain.continuous && *time != floor(*time))
        return MARKOV_FAIL(e->place, "a DTMC's time counts steps, and %g is not whole", *time);
    return TB_OK;
}

static tb_status find_times(const markov_built *built, const markov_property *property,
                            markov_query *query) {
    query->to = INFINITY;
    TB_TRY(find_time(built, property->from, &query->from));
    TB_TRY(find_time(built, property->to, &query->to));
    const bool is_empty = query->from > query->to || (property->is_strict && query->to == 0);
    if (property->is_strict && !built->chain.continuous) {
        query->from += property->from != NULL;
        query->to -= 1;
    }
    return is_empty ? MARKOV_FAIL(property->to->place, "no time lies within this bound") : TB_OK;
}

static tb_status find_threshold(const markov_built *built, const markov_expression *e,
                                markov_query *query) {
    if (!e)
        return TB_OK;
    TB_TRY(markov_evaluate_number(built->scope, NULL, e, MARKOV_DOUBLE, "the bound",
                                  &query->threshold));
    if (query->is_probability && (query->threshold < 0 || query->threshold > 1))
        return MARKOV_FAIL(e->place, "the bound %g is not a probability", query->threshold);
    return TB_OK;
}

static tb_status refuse_rewards(const markov_rewards *all, const markov_property *property,
                                double number) {
    const char *name = property->rewards_name;
    char *names = NULL;
    for (const markov_rewards *r = all; r; r = r->next)
        tb_list_add(&names, *r->name ? r->name : "one without a name");
    tb_words wanted = {""};
    if (name)
        wanted = tb_show(" \"%s\"", name);
    else if (property->rewards_number)
        wanted = tb_show(" number %g", number);
    markov_set_reason(property->place, "the chain has no rewards%s%s%s", wanted.text,
                      all ? "; it has " : "", all ? names : "");
    free(names);
    return TB_BAD_INPUT;
}

static tb_status find_reward(const markov_built *built, const markov_property *property,
                             dd *reward) {
    const markov_rewards *all = built->modules.model ? built->modules.model->rewards : NULL;
    const char *name = property->rewards_name;
    double number = 1;
    if (property->rewards_number)
        TB_TRY(markov_evaluate_number(built->scope, NULL, property->rewards_number, MARKOV_INT,
                                      "the rewards' number", &number));
    int place = 1;
    for (const markov_rewards *r = all; r; r = r->next, place++)
        if (name ? strcmp(r->name, name) == 0 : place == number)
            return markov_build_reward(built, r, property->query.question != MARKOV_INSTANT,
                                       reward);
    return refuse_rewards(all, property, number);
}

tb_status markov_pose(const markov_built *built, const markov_property *property,
                      markov_problem *problem) {
    markov_problem *p = problem;
    *p = (markov_problem){built->chain, property->query, built->chain.initial, .hold = DD_ONE};
    built->scope->allows_labels = true;
    TB_TRY(find_times(built, property, &p->query));
    TB_TRY(find_threshold(built, property->threshold, &p->query));
    TB_TRY(find_set(built, property->focus, &p->focus));
    TB_TRY(find_set(built, property->hold, &p->hold));
    TB_TRY(find_set(built, property->target, &p->target));
    if (!p->query.is_probability)
        TB_TRY(find_reward(built, property, &p->reward));
    else if (p->query.question == MARKOV_LONG_RUN)
        p->reward = p->target;
    TB_TRY(dd_status(p->chain.forest));
    if (p->focus == DD_ZERO && property->focus && !built->scope->types_only)
        return MARKOV_FAIL(property->focus->place, "no reachable state passes this filter");
    return TB_OK;
}
