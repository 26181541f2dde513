#include "harness/ab/alternation.h"

#include <sched.h>

#include "core/base/random.h"
#include "harness/results/pool.h"
#include "harness/run/process.h"
#include "harness/run/progress.h"
#include "harness/run/stopwatch.h"

typedef struct {
    const results_case *planned[2]; // NULL on a side that lacks the case.
    results_cases rounds[2];
    bool is_closed;
} contest;

typedef struct {
    ab_alternation *how;
    compare_pairs *pairs;
    contest *contests;
    run_progress progress;
} alternator;

// A coin decides each odd round, and the next round is its mirror image, so that neither build
// goes first more often.
static int first_side(const alternator *a, int index, int round) {
    tb_random random = tb_random_stream(a->how->seed, (uint32_t)index, (uint64_t)(round + 1) / 2);
    return (int)((tb_random_bits(&random) ^ (uint64_t)round) & 1);
}

// Both get the same processors: in a virtual machine, each has a speed of its own from second to
// second. This process was placed on an idle one.
static tb_status run_both(const alternator *a, int index, int round) {
    contest *c = &a->contests[index];
    results_options options = a->how->options;
    options.processor = sched_getcpu();
    for (int turn = 0; turn < 2; turn++) {
        const int side = first_side(a, index, round) ^ turn;
        results_case *row = NULL;
        if (c->planned[side])
            TB_TRY(ab_run_round(&a->how->builds[side], c->planned[side], round, options, &row));
        if (row) {
            TB_PUSH(&c->rounds[side], row);
            a->pairs->all.items[index].cases[side] = results_pool(c->rounds[side]);
        }
    }
    return TB_OK;
}

static bool may_go_on(alternator *a, int round) {
    a->progress.cost_done = run_now() - a->progress.start_seconds;
    return !run_caught_signal() && (round == 1 || a->progress.cost_done < a->how->budget_seconds);
}

// Closes the cases that have their verdict. Returns whether another round is wanted.
static bool take_stock(alternator *a, int round) {
    bool regressed = false;
    compare_estimate_all(a->pairs);
    for (int i = 0; i < a->pairs->all.count; i++) {
        const compare_pair *pair = &a->pairs->all.items[i];
        if (a->contests[i].is_closed || (compare_is_timed(pair) && round < a->how->least_rounds))
            continue;
        const compare_outcome outcome = compare_judge_pair(a->pairs, pair, &a->how->rules).outcome;
        a->contests[i].is_closed = !compare_is_timed(pair) || outcome != OUTCOME_UNDECIDED;
        a->progress.cases_done += a->contests[i].is_closed;
        regressed |= outcome == OUTCOME_REGRESSION;
    }
    return a->progress.cases_done < a->pairs->all.count &&
           !(regressed && a->how->stops_at_regression);
}

static tb_status run_rounds(alternator *a) {
    for (int round = 1; round <= COMPARE_MAX_ROUNDS; round++) {
        for (int i = 0; i < a->pairs->all.count; i++) {
            if (a->contests[i].is_closed)
                continue;
            if (!may_go_on(a, round))
                return TB_OK;
            run_progress_show(&a->progress, tb_show("round %d", round).text);
            TB_TRY(run_both(a, i, round));
        }
        if (!take_stock(a, round))
            break;
    }
    return TB_OK;
}

tb_status ab_alternate(ab_alternation *how, compare_pairs *pairs) {
    alternator a = {how, pairs, tb_alloc(pairs->all.count, sizeof(contest)),
                    run_progress_start(pairs->all.count, how->budget_seconds)};
    for (int i = 0; i < pairs->all.count; i++)
        memcpy(a.contests[i].planned, pairs->all.items[i].cases, sizeof a.contests->planned);
    const tb_status status = run_rounds(&a);
    run_progress_pause(&a.progress);
    return status;
}
