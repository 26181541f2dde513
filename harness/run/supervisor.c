#include "harness/run/supervisor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness/results/cases.h"
#include "harness/run/launch.h"
#include "harness/run/process.h"
#include "harness/run/stopwatch.h"
#include "harness/run/trial.h"

typedef struct {
    const tb_catalogue *catalogue;
    const json_t *cases;
    const run_options *options;
    run_listener *listener;
    size_t next; // The first case without an outcome.
    size_t end;  // Of the present worker's cases.
    bool loaded; // Whether the worker has that case's problem.
} supervisor;

static tb_words problem_name(const tb_catalogue *catalogue, const json_t *cases, size_t i) {
    const run_case subject = run_case_of_record(catalogue, json_array_get(cases, i));
    return run_problem_name(&subject);
}

size_t run_problem_end(const tb_catalogue *catalogue, const json_t *cases, size_t first) {
    const tb_words name = problem_name(catalogue, cases, first);
    size_t end = first + 1;
    while (end < json_array_size(cases) &&
           strcmp(problem_name(catalogue, cases, end).text, name.text) == 0)
        end++;
    return end;
}

static const json_t *launch_of(const supervisor *s) {
    return json_object_get(json_array_get(s->cases, s->next), "launch");
}

static bool has_work(const supervisor *s) {
    return s->next < json_array_size(s->cases) && !run_caught_signal();
}

// Gives the outcome to the next case, or to all of its problem's if that was never loaded.
static tb_status settle(supervisor *s, json_t *outcome) {
    const bool alone = s->loaded || s->next + 1 == s->end;
    const size_t end = alone ? s->next + 1 : run_problem_end(s->catalogue, s->cases, s->next);
    tb_status status = TB_OK;
    for (s->loaded = false; s->next < end && s->next < s->end && status == TB_OK; s->next++) {
        json_t *row = json_copy(json_array_get(s->cases, s->next));
        json_object_update(row, outcome);
        status = s->listener->finished(s->listener, row);
        json_decref(row);
    }
    json_decref(outcome);
    return status;
}

static tb_status settle_loss(supervisor *s, const char *fate) {
    char *reason =
        tb_format("%s %s%s", launch_of(s) ? "the ranks were lost: their launcher" : "the worker",
                  fate, s->loaded ? "" : ", while building the problem");
    json_t *outcome = run_outcome_of(TB_SYSTEM_ERROR, reason);
    free(reason);
    return settle(s, outcome);
}

static void report_waiting(const supervisor *s) {
    if (s->listener->waiting)
        s->listener->waiting(s->listener, json_array_get(s->cases, s->next));
}

// RUN_SILENCE means that the time is up, or that a signal was caught, and that all that the worker
// has sent so far has been taken.
static run_event await_message(const supervisor *s, run_process *process, json_t **message) {
    const double deadline = run_now() + s->options->timeout_seconds;
    run_event event = RUN_SILENCE;
    while (event == RUN_SILENCE && run_now() < deadline && !run_caught_signal()) {
        report_waiting(s);
        event = run_process_listen(process, fmax(0, fmin(1, deadline - run_now())), message);
    }
    return event == RUN_SILENCE ? run_process_listen(process, 0, message) : event;
}

// Sets `over` if the worker will send no more.
static tb_status take_message(supervisor *s, json_t *message, bool *over) {
    json_t *outcome = json_object_get(message, "outcome"),
           *unbuilt = json_object_get(message, "unbuilt");
    *over = unbuilt || tb_json_is(outcome, "status", "error") ||
            (outcome && launch_of(s) && !results_has_answer(outcome));
    if (outcome || unbuilt)
        return settle(s, json_incref(outcome ? outcome : unbuilt));
    s->loaded = true;
    return TB_OK;
}

static tb_status follow_worker(supervisor *s, run_process *process) {
    tb_status status = TB_OK;
    bool over = false;
    while (!over && status == TB_OK && s->next < s->end) {
        json_t *message = NULL;
        const run_event event = await_message(s, process, &message);
        if (event != RUN_MESSAGE) {
            const tb_words fate = run_process_stop(process, event == RUN_ENDED);
            if (run_caught_signal())
                return TB_OK;
            return settle_loss(s, event == RUN_ENDED
                                      ? fate.text
                                      : tb_show("timed out after %g s (see --timeout)",
                                                s->options->timeout_seconds)
                                            .text);
        }
        status = take_message(s, message, &over);
        json_decref(message);
    }
    run_process_stop(process,
                     status == TB_OK && !run_caught_signal() && !(over && process->is_launcher));
    return status;
}

// A plug-in's implementation has a worker to itself, so that damage to memory costs only its rows.
static bool share_a_worker(const json_t *record, const json_t *other) {
    if (run_ranks_of(record) != run_ranks_of(other))
        return false;
    if (!tb_has(record, "plugins") && !tb_has(other, "plugins"))
        return true;
    return json_equal(json_object_get(record, "plugins"), json_object_get(other, "plugins")) &&
           tb_is(record, "impl", tb_text(other, "impl"));
}

tb_status run_supervise(const tb_catalogue *catalogue, const json_t *cases,
                        const run_options *options, run_listener *listener) {
    supervisor s = {
        .catalogue = catalogue, .cases = cases, .options = options, .listener = listener};
    while (has_work(&s)) {
        json_t *job = json_pack("{so s[]}", "options", run_options_json(options), "cases");
        for (s.end = s.next;
             s.end < json_array_size(cases) &&
             share_a_worker(json_array_get(cases, s.next), json_array_get(cases, s.end));
             s.end++)
            json_array_append(json_object_get(job, "cases"), json_array_get(cases, s.end));
        run_process process;
        const tb_status status = run_process_start(&process, options->program, launch_of(&s), job);
        json_decref(job);
        TB_TRY(status);
        TB_TRY(follow_worker(&s, &process));
    }
    return TB_OK;
}

tb_status run_in_process(const tb_catalogue *catalogue, const json_t *cases,
                         const run_options *options, run_listener *listener) {
    supervisor s = {.catalogue = catalogue,
                    .cases = cases,
                    .options = options,
                    .listener = listener,
                    .end = json_array_size(cases)};
    run_problem problem = {0};
    tb_status status = TB_OK;
    while (status == TB_OK && has_work(&s)) {
        const run_case subject = run_case_of_record(catalogue, json_array_get(cases, s.next));
        report_waiting(&s);
        const tb_status built = run_problem_load(&problem, &subject, options);
        s.loaded = built == TB_OK;
        status = settle(&s, s.loaded ? run_trial(&subject, &problem, options)
                                     : run_outcome_of(built, tb_reason()));
    }
    run_problem_release(&problem);
    return status;
}
