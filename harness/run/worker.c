#include "harness/run/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "core/base/communicator.h"
#include "harness/results/cases.h"
#include "harness/run/affinity.h"
#include "harness/run/plugins.h"
#include "harness/run/trial.h"

static bool send(int descriptor, const char *kind, json_t *content) {
    json_t *message = json_pack("{so}", kind, content);
    char *text = json_dumps(message, JSON_COMPACT);
    const bool sent = dprintf(descriptor, "%s\n", text) > 0;
    free(text);
    json_decref(message);
    return sent;
}

static bool send_once(int descriptor, const char *kind, json_t *content) {
    tb_wait_for(tb_ranks());
    if (tb_ranks()->rank == 0)
        return send(descriptor, kind, content);
    json_decref(content);
    return true;
}

// The other ranks may be waiting for this one, so it waits for none, and then for its end. Where
// all have the same trouble, the delay lets the first be heard alone.
static bool send_trouble(int descriptor, const char *kind, json_t *outcome) {
    const tb_communicator *ranks = tb_ranks();
    if (ranks->rank > 0) {
        sleep(3);
        json_object_set_new(
            outcome, "reason",
            json_sprintf("rank %d: %s", ranks->rank, tb_json_text_at(outcome, "reason")));
        json_object_del(outcome, "series");
    }
    const bool sent = send(descriptor, kind, outcome);
    while (ranks->size > 1)
        pause();
    return sent;
}

// Returns whether to go on.
static bool work_on(const run_case *subject, run_problem *problem, const run_options *options,
                    int descriptor) {
    const tb_status status = run_problem_load(problem, subject, options);
    if (status != TB_OK) {
        send_trouble(descriptor, "unbuilt", run_outcome_of(status, tb_reason()));
        return false;
    }
    send_once(descriptor, "loaded", json_true());
    if (options->processor >= 0)
        run_confine(options->processor, (int)tb_integer(subject->axes, "threads"));
    json_t *outcome = run_trial(subject, problem, options);
    const bool sound = !tb_json_is(outcome, "status", "error");
    return (results_has_answer(outcome) ? send_once : send_trouble)(descriptor, "outcome",
                                                                    outcome) &&
           sound;
}

void run_work(const tb_catalogue *catalogue, const json_t *cases, const run_options *options,
              int descriptor) {
    run_problem problem = {0};
    const tb_status status =
        run_load_plugins(&catalogue, json_object_get(json_array_get(cases, 0), "plugins"), false);
    if (status != TB_OK)
        send_trouble(descriptor, "unbuilt", run_outcome_of(status, tb_reason()));
    for (size_t i = 0; i < json_array_size(cases) && status == TB_OK; i++) {
        const run_case subject = run_case_of_record(catalogue, json_array_get(cases, i));
        if (!work_on(&subject, &problem, options, descriptor))
            break;
    }
    run_problem_release(&problem);
}

int run_worker_main(const tb_catalogue *catalogue) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    json_t *job = json_loadf(stdin, 0, NULL);
    const json_t *cases = json_object_get(job, "cases");
    const run_options options = run_options_from_json(json_object_get(job, "options"));
    run_work(catalogue, cases, &options, RUN_MESSAGE_DESCRIPTOR);
    json_decref(job);
    return cases ? EXIT_SUCCESS : EXIT_FAILURE;
}
