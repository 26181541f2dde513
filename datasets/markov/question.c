#include "datasets/markov/question.h"

#include <math.h>
#include <stdlib.h>

#include "datasets/markov/evaluate.h"
#include "datasets/markov/reward_files.h"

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

static tb_status find_times(const markov_built *built, const markov_asking *asking,
                            markov_query *query) {
    query->to = INFINITY;
    TB_TRY(find_time(built, asking->from, &query->from));
    TB_TRY(find_time(built, asking->to, &query->to));
    const bool is_empty = query->from > query->to || (asking->is_strict && query->to == 0);
    if (asking->is_strict && !built->chain.continuous) {
        query->from += asking->from != NULL;
        query->to -= 1;
    }
    return is_empty ? MARKOV_FAIL(asking->to->place, "no time lies within this bound") : TB_OK;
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

tb_status markov_find_query(const markov_built *built, const markov_asking *asking,
                            markov_query *query) {
    *query = asking->query;
    TB_TRY(find_times(built, asking, query));
    return find_threshold(built, asking->threshold, query);
}

static tb_status refuse_rewards(const markov_rewards *all, const markov_expression *asked,
                                double number) {
    const char *name = asked->asking->rewards_name;
    char *names = NULL;
    for (const markov_rewards *r = all; r; r = r->next)
        tb_list_add(&names, *r->name ? r->name : "one without a name");
    tb_words wanted = {""};
    if (name)
        wanted = tb_show(" \"%s\"", name);
    else if (asked->asking->rewards_number)
        wanted = tb_show(" number %g", number);
    markov_set_reason(asked->place, "the chain has no rewards%s%s%s", wanted.text,
                      all ? "; it has " : "", all ? names : "");
    free(names);
    return TB_BAD_INPUT;
}

static const markov_rewards *select_rewards(const markov_rewards *all, const char *name,
                                            double number) {
    for (int place = 1; all; all = all->next, place++)
        if (name ? strcmp(all->name, name) == 0 : place == number)
            break;
    return all;
}

static tb_status find_listed_reward(const markov_built *built, const markov_expression *asked,
                                    double number, dd *reward) {
    markov_listed_rewards listed;
    TB_TRY(
        markov_read_reward_files(built, asked->asking->query.question != MARKOV_INSTANT, &listed));
    if (!listed.exists)
        return MARKOV_FAIL(asked->place,
                           "the chain has no rewards: no .srew or .trew file lies beside it");
    const markov_rewards only = {.name = listed.name};
    *reward = listed.reward;
    return select_rewards(&only, asked->asking->rewards_name, number)
               ? TB_OK
               : refuse_rewards(&only, asked, number);
}

tb_status markov_find_reward(const markov_built *built, const markov_expression *asked,
                             dd *reward) {
    const markov_asking *asking = asked->asking;
    double number = 1;
    if (asking->rewards_number)
        TB_TRY(markov_evaluate_number(built->scope, NULL, asking->rewards_number, MARKOV_INT,
                                      "the rewards' number", &number));
    if (built->listing)
        return find_listed_reward(built, asked, number, reward);
    const markov_rewards *all = built->modules.model->rewards;
    const markov_rewards *own = select_rewards(all, asking->rewards_name, number);
    return own ? markov_build_reward(built, own, asking->query.question != MARKOV_INSTANT, reward)
               : refuse_rewards(all, asked, number);
}
