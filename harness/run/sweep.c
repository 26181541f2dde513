#include "harness/run/sweep.h"

#include <stdlib.h>

#include "harness/results/cases.h"
#include "harness/run/ceilings.h"
#include "harness/run/plugins.h"
#include "harness/run/process.h"
#include "harness/run/progress.h"
#include "harness/run/scratch.h"
#include "harness/run/supervisor.h"

typedef struct {
    run_listener listener;
    const run_sweep *sweep;
    run_options options;
    json_t *rounds_done; // For each case's key, the last round that needs no running.
    json_t *warnings;    // Those that have been shown.
    run_progress progress;
} sweeper;

static int rounds_done(const sweeper *s, const json_t *record) {
    char *key = results_case_key(record);
    const int done = (int)tb_integer(s->rounds_done, key);
    free(key);
    return done;
}

static void note_done(const sweeper *s, const json_t *row) {
    char *key = results_case_key(row);
    tb_set_integer(s->rounds_done, key,
                   results_has_answer(row) ? tb_integer(row, "round") : s->sweep->rounds);
    free(key);
}

static double cost_of(const sweeper *s, const json_t *record) {
    return run_cost_of(s->sweep->catalogue, record,
                       s->options.timed ? s->options.sample_seconds : 0);
}

static tb_status write_row(sweeper *s, json_t *row) {
    note_done(s, row);
    if (s->sweep->writer->echo)
        run_progress_pause(&s->progress);
    return results_append(s->sweep->writer, row);
}

static void show_warning(sweeper *s, const json_t *row) {
    json_t *warning = json_object_get(json_object_get(row, "answer"), "warning");
    if (!json_is_string(warning) || tb_json_find(s->warnings, warning) >= 0)
        return;
    json_array_append(s->warnings, warning);
    run_progress_pause(&s->progress);
    fprintf(stderr, "twinbench: warning: %s: %s\n", tb_text(row, "benchmark"),
            json_string_value(warning));
}

static tb_status finished(run_listener *listener, json_t *row) {
    sweeper *s = (sweeper *)listener;
    const int64_t rounds_settled =
        results_has_answer(row) ? 1 : s->sweep->rounds - tb_integer(row, "round") + 1;
    for (int64_t i = 0; i < rounds_settled; i++)
        run_progress_advance(&s->progress, cost_of(s, row));
    if (results_has_answer(row) && tb_integer(row, "round") > 1)
        json_object_del(row, "series"); // The first round has them.
    show_warning(s, row);
    run_add_roofline(s->sweep->catalogue, s->sweep->ceilings, row);
    return write_row(s, row);
}

static void waiting(run_listener *listener, const json_t *record) {
    sweeper *s = (sweeper *)listener;
    const run_case subject = run_case_of_record(s->sweep->catalogue, record);
    const tb_words round = s->sweep->rounds > 1
                               ? tb_show("round %d, ", (int)tb_integer(record, "round"))
                               : (tb_words){""};
    run_progress_show(&s->progress, tb_show("%s%s %s", round.text, subject.benchmark->name,
                                            run_variant_name(&subject, " ").text)
                                        .text);
}

// Takes stock of a resumed file, and of the work that is left.
static void start(sweeper *s) {
    size_t i = 0;
    json_t *record = NULL;
    json_array_foreach (s->sweep->writer->records, i, record) {
        if (tb_json_is(record, "record", "case") &&
            tb_listed("pass,unconfirmed,fail", tb_json_text_at(record, "status")))
            note_done(s, record);
    }
    int count = 0;
    double cost = 0;
    json_array_foreach (s->sweep->plan, i, record) {
        const int left = s->sweep->rounds - rounds_done(s, record);
        if (run_is_admitted(record) && left > 0) {
            count += left;
            cost += left * cost_of(s, record);
        }
    }
    s->progress = run_progress_start(count, cost);
}

// The plan's cases from `first` to `end` share a problem, and so a worker.
static tb_status run_problem_round(sweeper *s, size_t first, size_t end, int round) {
    json_t *cases = json_array();
    tb_status status = TB_OK;
    for (size_t i = first; i < end && status == TB_OK; i++) {
        json_t *record = json_copy(json_array_get(s->sweep->plan, i));
        tb_set_integer(record, "round", round);
        if (rounds_done(s, record) < round && run_is_admitted(record))
            json_array_append(cases, record);
        else if (rounds_done(s, record) < round)
            status = write_row(s, record);
        json_decref(record);
    }
    if (round > 1)
        s->options.energy_seconds = 0;
    if (status == TB_OK)
        status = (s->sweep->in_process ? run_in_process : run_supervise)(s->sweep->catalogue, cases,
                                                                         &s->options, &s->listener);
    json_decref(cases);
    return status;
}

static tb_status run_rounds(sweeper *s) {
    const json_t *plan = s->sweep->plan;
    for (int round = 1; round <= s->sweep->rounds; round++)
        for (size_t first = 0, end = 0; first < json_array_size(plan) && !run_caught_signal();
             first = end) {
            end = run_problem_end(s->sweep->catalogue, plan, first);
            TB_TRY(run_problem_round(s, first, end, round));
        }
    return TB_OK;
}

tb_status run_sweep_all(const run_sweep *sweep) {
    sweeper s = {.listener = {.finished = finished, .waiting = waiting},
                 .sweep = sweep,
                 .options = sweep->options,
                 .rounds_done = json_object(),
                 .warnings = json_array()};
    run_scratch scratch = run_scratch_create();
    s.options.scratch = sweep->rounds > 1 || run_loaded_plugins() ? scratch.path : NULL;
    start(&s);
    const tb_status status = run_rounds(&s);
    run_progress_pause(&s.progress);
    run_scratch_remove(&scratch);
    json_decref(s.warnings);
    json_decref(s.rounds_done);
    return status;
}
