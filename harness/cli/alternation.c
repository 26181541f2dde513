#include "harness/cli/alternation.h"

#include <sched.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/random.h"
#include "harness/run/process.h"
#include "harness/run/progress.h"
#include "harness/run/stopwatch.h"

typedef struct {
    json_t *planned[2]; // They belong to the rivals. NULL on a side that lacks the case.
    bool open;
} contest;

typedef struct {
    const cli_alternation *how;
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
    run_options options = a->how->options;
    options.processor = sched_getcpu();
    for (int turn = 0; turn < 2; turn++) {
        const int side = first_side(a, index, round) ^ turn;
        json_t *planned = a->contests[index].planned[side], *row = NULL;
        if (planned)
            TB_TRY(run_rival_round(&a->how->rivals[side], planned, round, options, &row));
        if (row)
            TB_TRY(compare_case_add(a->pairs->items[index].cases[side], row));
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
    for (int i = 0; i < a->pairs->count; i++) {
        const compare_pair *pair = &a->pairs->items[i];
        if (!a->contests[i].open || (compare_is_timed(pair) && round < a->how->least_rounds))
            continue;
        json_t *entry = compare_judge_pair(a->pairs, pair, a->how->rules);
        a->contests[i].open = compare_is_timed(pair) && tb_json_is(entry, "outcome", "undecided");
        a->progress.cases_done += !a->contests[i].open;
        regressed |= tb_json_is(entry, "outcome", "regression");
        json_decref(entry);
    }
    return a->progress.cases_done < a->pairs->count && !(regressed && a->how->stops_at_regression);
}

static tb_status run_rounds(alternator *a) {
    for (int round = 1; round <= COMPARE_MOST_ROUNDS; round++) {
        for (int i = 0; i < a->pairs->count; i++) {
            if (!a->contests[i].open)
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

tb_status cli_alternate(const cli_alternation *how, compare_pairs *pairs) {
    alternator a = {how, pairs, tb_resize(NULL, (size_t)pairs->count, sizeof(contest)),
                    run_progress_start(pairs->count, how->budget_seconds)};
    for (int i = 0; i < pairs->count; i++) {
        compare_case *const *cases = pairs->items[i].cases;
        a.contests[i] =
            (contest){{cases[0] ? cases[0]->row : NULL, cases[1] ? cases[1]->row : NULL}, true};
    }
    const tb_status status = run_rounds(&a);
    run_progress_pause(&a.progress);
    free(a.contests);
    return status;
}
