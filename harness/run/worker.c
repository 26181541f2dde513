#include "harness/run/worker.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/communicator.h"
#include "harness/plugins/load.h"
#include "harness/plugins/python.h"
#include "harness/results/codec.h"
#include "harness/run/affinity.h"
#include "harness/run/trial.h"

static bool send_once(int descriptor, run_message message) {
    tb_wait_for(tb_ranks());
    return tb_ranks()->rank > 0 || run_send(descriptor, message);
}

// The other ranks may be waiting for this one, so it waits for none, and then for its end. Where
// all have the same trouble, the delay lets the first be heard alone.
static bool send_trouble(int descriptor, run_message_kind kind, results_case *outcome) {
    const tb_communicator *ranks = tb_ranks();
    if (ranks->rank > 0) {
        sleep(3);
        outcome->reason = tb_sprintf("rank %d: %s", ranks->rank, outcome->reason);
        outcome->series.count = 0;
    }
    const bool sent = run_send(descriptor, (run_message){kind, results_encode_case(outcome)});
    while (ranks->size > 1)
        pause();
    return sent;
}

// Returns whether the status is TB_OK, and otherwise says that the problem cannot be built.
static bool is_built(int descriptor, tb_status status) {
    if (status == TB_OK)
        return true;
    results_case *outcome = results_new_case();
    run_set_trouble(outcome, status, tb_reason());
    send_trouble(descriptor, RUN_UNBUILT, outcome);
    return false;
}

// Returns whether to go on.
static bool work_on(const run_case *subject, run_problem *problem, const results_options *options,
                    int descriptor) {
    if (!is_built(descriptor, run_problem_load(problem, subject, options)))
        return false;
    send_once(descriptor, (run_message){.kind = RUN_LOADED});
    if (options->processor >= 0)
        run_confine(options->processor, (int)tb_integer(subject->axes, "threads"));
    results_case *outcome = run_trial(subject, problem, options);
    if (results_has_answer(outcome))
        return send_once(descriptor, (run_message){RUN_OUTCOME, results_encode_case(outcome)});
    return send_trouble(descriptor, RUN_OUTCOME, outcome) && outcome->status != RESULTS_ERRED;
}

void run_work(const tb_catalogue *catalogue, const run_job *job, int descriptor) {
    run_problem problem = {0};
    bool goes_on =
        is_built(descriptor, plugins_load(&catalogue, job->cases.items[0]->plugins, false));
    for (int i = 0; i < job->cases.count && goes_on; i++) {
        tb_arena arena = {0}, *outer = tb_use_arena(&arena);
        const run_case subject = run_case_of(catalogue, job->cases.items[i]);
        goes_on = work_on(&subject, &problem, &job->options, descriptor);
        tb_use_arena(outer);
        tb_arena_release(&arena);
    }
    run_problem_release(&problem);
}

// The threads of Python's libraries inherit this one's processors, so OpenMP must not bind it.
// The worker that starts under Python reads the job again.
static tb_status start_python(const results_case *first) {
    if (plugins_python() || plugins_count_python(first->plugins) == 0)
        return TB_OK;
    run_unbind();
    run_drop_binding();
    lseek(STDIN_FILENO, 0, SEEK_SET);
    return plugins_start_python(first->plugins, (int)tb_integer(first->axes, "threads"));
}

int run_worker_main(const tb_catalogue *catalogue) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    run_job job;
    if (!run_decode_job(run_read_job(stdin), &job))
        return EXIT_FAILURE;
    if (is_built(RUN_MESSAGE_DESCRIPTOR, start_python(job.cases.items[0])))
        run_work(catalogue, &job, RUN_MESSAGE_DESCRIPTOR);
    return EXIT_SUCCESS;
}
