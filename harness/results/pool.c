#include "harness/results/pool.h"

#include <assert.h>
#include <math.h>

#include "harness/results/identity.h"

static tb_status refuse_repeat(const results_case *c) {
    if (c->round < 0)
        return TB_FAIL(TB_BAD_INPUT, "a case of %s is there twice, without a \"round\"",
                       c->benchmark);
    return TB_FAIL(TB_BAD_INPUT,
                   "round %d of a case of %s is there twice; give the files of different runs "
                   "apart, not joined",
                   c->round, c->benchmark);
}

// A round may be there already only if it was then skipped or could not be run, as before a
// --resume.
static tb_status add_round(results_cases *rounds, results_case *round) {
    int place = rounds->count;
    while (place > 0 && rounds->items[place - 1]->round >= round->round)
        place--;
    if (place == rounds->count || rounds->items[place]->round > round->round) {
        TB_PUSH(rounds, round);
        for (int i = rounds->count - 1; i > place; i--)
            rounds->items[i] = rounds->items[i - 1];
    } else if (results_is_final(rounds->items[place])) {
        return refuse_repeat(round);
    }
    rounds->items[place] = round;
    return TB_OK;
}

static double share_of_tolerance(const results_case *c) {
    return results_has_answer(c) ? fmin(1, fmax(0, c->error / c->tolerance)) : 0;
}

static bool is_worse(const results_case *c, const results_case *other) {
    return c->status != other->status ? c->status > other->status
                                      : share_of_tolerance(c) > share_of_tolerance(other);
}

tb_reals results_round_seconds(const results_case *c) {
    tb_reals seconds = {0};
    TB_EACH (round, c->rounds)
        if (results_is_timed(round))
            TB_PUSH(&seconds, round->seconds.median);
    return seconds;
}

// A round is a fresh process, and rounds differ by more than the samples within one do. So the
// interval is that of the rounds' medians, and never narrower than the typical round's own.
static results_timing pool_times(const results_case *c) {
    const tb_reals medians = results_round_seconds(c);
    tb_reals lows = {0}, highs = {0};
    TB_EACH (round, c->rounds)
        if (results_is_timed(round)) {
            TB_PUSH(&lows, fmin(round->seconds.low, round->seconds.median));
            TB_PUSH(&highs, fmax(round->seconds.high, round->seconds.median));
        }
    const size_t count = (size_t)medians.count;
    const results_interval between = results_median(medians.items, count);
    return (results_timing){
        between.median, fmin(between.low, results_median(lows.items, count).median),
        fmax(between.high, results_median(highs.items, count).median), .batch = -1};
}

// `speed` is how much faster the pooled time is than that of the worst round.
static tb_value pool_metric(const results_metric *metric, const results_case *worst, double speed) {
    tb_value pooled = results_get_field(&metric->field, worst);
    double sum = 0;
    if (metric->unit == RESULTS_RATE || metric->unit == RESULTS_SHARE)
        return tb_is_present(pooled) ? tb_real_value(tb_number(pooled) * speed) : pooled;
    TB_EACH (round, worst->rounds) {
        const tb_value value = results_get_field(&metric->field, round);
        if (!tb_is_present(value))
            continue;
        if (metric->pooling == RESULTS_SUM)
            pooled = tb_real_value(sum += tb_number(value));
        if ((metric->pooling == RESULTS_OF_ANY && !tb_is_present(pooled) &&
             results_is_timed(worst)) ||
            (metric->pooling == RESULTS_ALL && !value.boolean))
            pooled = value;
    }
    return pooled;
}

results_case *results_pool(results_cases rounds) {
    assert(rounds.count > 0);
    const results_case *worst = rounds.items[0];
    TB_EACH (round, rounds)
        worst = is_worse(round, worst) ? round : worst;
    results_case *c = TB_CLONE(worst);
    c->rounds = rounds;
    TB_EACH (round, rounds)
        c->series = c->series.count > 0 ? c->series : round->series;
    if (results_is_timed(c))
        c->seconds = pool_times(c);
    const double speed = results_is_timed(c) ? worst->seconds.median / c->seconds.median : 1;
    const results_metric *metric = NULL;
    for (int i = 0; (metric = results_metric_at(i)); i++)
        if (metric->field.key)
            results_set_field(&metric->field, c, pool_metric(metric, c, speed));
    return c;
}

tb_status results_pool_all(results_cases rows, results_cases *cases) {
    const results_groups groups = results_by_identity(rows);
    *cases = (results_cases){0};
    TB_EACH (group, groups) {
        results_cases rounds = {0};
        TB_EACH (round, group)
            TB_TRY(add_round(&rounds, round));
        TB_PUSH(cases, results_pool(rounds));
    }
    return TB_OK;
}
