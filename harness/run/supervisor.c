#include "harness/run/supervisor.h"

#include <math.h>

#include "harness/results/codec.h"
#include "harness/run/launch.h"
#include "harness/run/process.h"
#include "harness/run/stopwatch.h"
#include "harness/run/trial.h"

typedef struct {
    const tb_catalogue *catalogue;
    const run_job *job;
    run_listener *listener;
    int next;              // The first case without an outcome.
    int end;               // Of the present worker's cases.
    bool loaded;           // Whether the worker has that case's problem.
    results_status latest; // Of the case before it.
} supervisor;

static const results_case *next_case(const supervisor *s) {
    return s->job->cases.items[s->next];
}

static bool has_work(const supervisor *s) {
    return s->next < s->job->cases.count && !run_caught_signal();
}

// Gives the outcome to the next case, or to all of its problem's if that was never loaded.
static tb_status settle(supervisor *s, tb_value outcome) {
    const results_case *first = next_case(s);
    const bool alone = s->loaded;
    s->loaded = false;
    do {
        results_case *row = TB_CLONE(next_case(s));
        if (results_decode_case(row, outcome) != TB_OK || row->status == RESULTS_PLANNED) {
            *row = *next_case(s);
            run_set_trouble(row, TB_SYSTEM_ERROR, "the worker sent an outcome that cannot be read");
        }
        s->next++;
        s->latest = row->status;
        TB_PUSH(&s->listener->rows, row);
        TB_TRY(s->listener->finished ? s->listener->finished(s->listener, row) : TB_OK);
    } while (!alone && s->next < s->end &&
             run_problem_identity(next_case(s), s->catalogue) ==
                 run_problem_identity(first, s->catalogue));
    return TB_OK;
}

static tb_status settle_trouble(supervisor *s, tb_status status, const char *reason) {
    results_case *outcome = results_new_case();
    run_set_trouble(outcome, status, reason);
    return settle(s, results_encode_case(outcome));
}

static void report_waiting(const supervisor *s) {
    if (s->listener->waiting)
        s->listener->waiting(s->listener, next_case(s));
}

// RUN_SILENCE means that the time is up, or that a signal was caught, and that all that the worker
// has sent so far has been taken.
static run_event await_message(const supervisor *s, run_process *process, run_message *message) {
    const double deadline = run_now() + s->job->options.timeout_seconds;
    run_event event = RUN_SILENCE;
    while (event == RUN_SILENCE && run_now() < deadline && !run_caught_signal()) {
        report_waiting(s);
        event = run_process_listen(process, fmax(0, fmin(1, deadline - run_now())), message);
    }
    return event == RUN_SILENCE ? run_process_listen(process, 0, message) : event;
}

// Python's last words list its calls from the innermost on, as: File "PATH", line N in NAME
static const char *place_in_plugin(const char *last_words, tb_texts plugins) {
    const tb_texts lines = tb_split(last_words, "\n");
    TB_EACH (line, lines)
        TB_EACH (path, plugins) {
            const char *name = strrchr(path, '/') + 1, *mark = tb_sprintf("/%s\", line ", name),
                       *found = strstr(line, mark);
            if (found)
                return tb_sprintf(", at %s:%s", name, tb_before(found + strlen(mark), " "));
        }
    return "";
}

static tb_status settle_loss(supervisor *s, run_process *process, run_event event) {
    tb_words fate = run_process_stop(process, event == RUN_ENDED);
    if (run_caught_signal())
        return TB_OK;
    if (event == RUN_SILENCE)
        fate = tb_show("timed out after %g s (see --timeout)", s->job->options.timeout_seconds);
    return settle_trouble(
        s, TB_SYSTEM_ERROR,
        tb_sprintf("%s %s%s%s",
                   process->is_launcher ? "the ranks were lost: their launcher" : "the worker",
                   fate.text, place_in_plugin(process->last_words, next_case(s)->plugins),
                   s->loaded ? "" : ", while building the problem"));
}

// A worker sends no more after an error, and ranks send no more after any trouble.
static tb_status follow_worker(supervisor *s, run_process *process) {
    tb_status status = TB_OK;
    bool over = false;
    while (!over && status == TB_OK && s->next < s->end) {
        run_message message;
        const run_event event = await_message(s, process, &message);
        if (event != RUN_MESSAGE)
            return settle_loss(s, process, event);
        s->loaded |= message.kind == RUN_LOADED;
        if (message.kind == RUN_LOADED)
            continue;
        status = settle(s, message.outcome);
        over = message.kind == RUN_UNBUILT || s->latest == RESULTS_ERRED ||
               (process->is_launcher && s->latest != RESULTS_PASSED &&
                s->latest != RESULTS_UNCONFIRMED);
    }
    run_process_stop(process,
                     status == TB_OK && !run_caught_signal() && !(over && process->is_launcher));
    return status;
}

// A plug-in's implementation has a worker to itself, so that damage to memory costs only its rows.
// Its libraries may take their number of threads as they load.
static bool share_a_worker(const results_case *c, const results_case *other) {
    return run_ranks_of(c) == run_ranks_of(other) &&
           strcmp(tb_join(c->plugins, "\n"), tb_join(other->plugins, "\n")) == 0 &&
           (c->plugins.count == 0 ||
            (strcmp(c->impl, other->impl) == 0 &&
             tb_integer(c->axes, "threads") == tb_integer(other->axes, "threads")));
}

tb_status run_supervise(const tb_catalogue *catalogue, const run_job *job, const char *program,
                        run_listener *listener) {
    supervisor s = {.catalogue = catalogue, .job = job, .listener = listener};
    while (has_work(&s)) {
        s.end = s.next + 1;
        while (s.end < job->cases.count && share_a_worker(next_case(&s), job->cases.items[s.end]))
            s.end++;
        run_process process;
        TB_TRY(run_process_start(
            &process, program,
            &(run_job){job->options, {job->cases.items + s.next, s.end - s.next, 0}}));
        TB_TRY(follow_worker(&s, &process));
    }
    return TB_OK;
}

tb_status run_in_process(const tb_catalogue *catalogue, const run_job *job,
                         run_listener *listener) {
    supervisor s = {
        .catalogue = catalogue, .job = job, .listener = listener, .end = job->cases.count};
    run_problem problem = {0};
    tb_status status = TB_OK;
    while (status == TB_OK && has_work(&s)) {
        const run_case subject = run_case_of(catalogue, next_case(&s));
        report_waiting(&s);
        const tb_status built = run_problem_load(&problem, &subject, &job->options);
        s.loaded = built == TB_OK;
        status = s.loaded
                     ? settle(&s, results_encode_case(run_trial(&subject, &problem, &job->options)))
                     : settle_trouble(&s, built, tb_reason());
    }
    run_problem_release(&problem);
    return status;
}
