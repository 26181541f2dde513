#include "harness/run/sweep.h"

#include <inttypes.h>

#include "core/base/map.h"
#include "harness/plugins/python.h"
#include "harness/results/identity.h"
#include "harness/run/ceilings.h"
#include "harness/run/process.h"
#include "harness/run/progress.h"
#include "harness/run/scratch.h"
#include "harness/run/supervisor.h"

typedef struct {
    run_listener listener;
    const run_sweep *sweep;
    results_options options;
    tb_map places;     // From each case's identity to its place in the plan.
    int *rounds_done;  // For each, the last round that needs no running.
    tb_texts warnings; // Those that have been shown.
    run_progress progress;
} sweeper;

// A resumed file may hold cases that the plan lacks. They share a place after its end.
static int *rounds_done(const sweeper *s, const results_case *c) {
    const int64_t place = tb_map_get(&s->places, results_identity(c));
    return &s->rounds_done[place >= 0 ? place : s->sweep->plan.count];
}

static void note_done(const sweeper *s, const results_case *row) {
    *rounds_done(s, row) = results_has_answer(row) ? row->round : s->options.rounds;
}

static tb_status write_row(sweeper *s, results_case *row) {
    note_done(s, row);
    if (s->sweep->writer->echo)
        run_progress_pause(&s->progress);
    return results_append_row(s->sweep->writer, row);
}

static tb_status finished(run_listener *listener, results_case *row) {
    sweeper *s = (sweeper *)listener;
    const char *warning = tb_text(row->answer, "warning");
    const int rounds_settled = results_has_answer(row) ? 1 : s->options.rounds - row->round + 1;
    for (int i = 0; i < rounds_settled; i++)
        run_progress_advance(&s->progress, run_cost_of(s->sweep->catalogue, row, &s->options));
    if (warning && tb_add_text(&s->warnings, warning)) {
        run_progress_pause(&s->progress);
        tb_say("warning: %s: %s", row->benchmark, warning);
    }
    run_add_roofline(s->sweep->catalogue, s->sweep->run->ceilings, row);
    return write_row(s, row);
}

static void waiting(run_listener *listener, const results_case *c) {
    sweeper *s = (sweeper *)listener;
    const run_case subject = run_case_of(s->sweep->catalogue, c);
    const char *round = s->options.rounds > 1 ? tb_sprintf("round %d, ", c->round) : "";
    run_progress_show(&s->progress,
                      tb_sprintf("%s%s %s", round, c->benchmark, run_variant_name(&subject, " ")));
}

// Takes stock of a resumed file, and of the work that is left.
static void start(sweeper *s) {
    const results_cases plan = s->sweep->plan;
    int count = 0;
    double cost = 0;
    s->rounds_done = tb_alloc(plan.count + 1, sizeof *s->rounds_done);
    for (int i = 0; i < plan.count; i++)
        tb_map_intern(&s->places, results_identity(plan.items[i]), i);
    TB_EACH (row, s->sweep->writer->file.rows)
        if (results_is_final(row))
            note_done(s, row);
    TB_EACH (c, plan) {
        const int left = s->options.rounds - *rounds_done(s, c);
        if (c->status == RESULTS_PLANNED && left > 0) {
            count += left;
            cost += left * run_cost_of(s->sweep->catalogue, c, &s->options);
        }
    }
    s->progress = run_progress_start(count, cost);
}

// Cases that share a problem share a worker. But Python's libraries take seconds to start, so
// there a worker takes all the problems of one implementation.
static uint64_t worker_identity(const results_case *c, const void *catalogue) {
    if (plugins_count_python(c->plugins) == 0)
        return run_problem_identity(c, catalogue);
    return tb_hash_text(
        tb_sprintf("%s %s %" PRId64, c->benchmark, c->impl, tb_integer(c->axes, "threads")));
}

static tb_status run_round(sweeper *s, results_cases cases, int round) {
    run_job job = {.options = s->options};
    job.options.energy_seconds = round == 1 ? job.options.energy_seconds : 0;
    TB_EACH (planned, cases) {
        if (*rounds_done(s, planned) >= round)
            continue;
        results_case *c = TB_CLONE(planned);
        c->round = round;
        if (c->status == RESULTS_PLANNED)
            TB_PUSH(&job.cases, c);
        else
            TB_TRY(write_row(s, c));
    }
    return s->sweep->in_process ? run_in_process(s->sweep->catalogue, &job, &s->listener)
                                : run_supervise(s->sweep->catalogue, &job, NULL, &s->listener);
}

static tb_status run_rounds(sweeper *s) {
    const results_groups groups =
        results_group(s->sweep->plan, worker_identity, s->sweep->catalogue);
    for (int round = 1; round <= s->options.rounds; round++)
        for (int i = 0; i < groups.count && !run_caught_signal(); i++)
            TB_TRY(run_round(s, groups.items[i], round));
    return TB_OK;
}

tb_status run_sweep_all(const run_sweep *sweep) {
    sweeper s = {.listener = {.finished = finished, .waiting = waiting},
                 .sweep = sweep,
                 .places.in_arena = true,
                 .options = sweep->run->options};
    run_scratch scratch = run_scratch_create();
    s.options.scratch = s.options.rounds > 1 || sweep->run->plugins.count > 0 ? scratch.path : NULL;
    start(&s);
    const tb_status status = run_rounds(&s);
    run_progress_pause(&s.progress);
    run_scratch_remove(&scratch);
    return status;
}
