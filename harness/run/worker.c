#include "harness/run/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "harness/run/affinity.h"
#include "harness/run/plugins.h"
#include "harness/run/trial.h"

static bool send(const char *kind, json_t *content) {
    json_t *message = json_pack("{so}", kind, content);
    char *text = json_dumps(message, JSON_COMPACT);
    const bool sent = dprintf(RUN_MESSAGE_DESCRIPTOR, "%s\n", text) > 0;
    free(text);
    json_decref(message);
    return sent;
}

// Returns whether to go on.
static bool work_on(const run_case *subject, run_problem *problem, const run_options *options) {
    const tb_status status = run_problem_load(problem, subject, options);
    if (status != TB_OK) {
        send("unbuilt", run_outcome_of(status, tb_reason()));
        return false;
    }
    send("loaded", json_true());
    if (options->processor >= 0)
        run_confine(options->processor, (int)tb_integer(subject->axes, "threads"));
    json_t *outcome = run_trial(subject, problem, options);
    const bool sound = !tb_json_is(outcome, "status", "error");
    return send("outcome", outcome) && sound;
}

int run_worker_main(const tb_catalogue *catalogue) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    json_t *job = json_loadf(stdin, 0, NULL);
    const json_t *cases = json_object_get(job, "cases");
    const run_options options = run_options_from_json(json_object_get(job, "options"));
    run_problem problem = {0};
    const tb_status status =
        run_load_plugins(&catalogue, json_object_get(json_array_get(cases, 0), "plugins"), false);
    if (status != TB_OK)
        send("unbuilt", run_outcome_of(status, tb_reason()));
    for (size_t i = 0; i < json_array_size(cases) && status == TB_OK; i++) {
        const run_case subject = run_case_of_record(catalogue, json_array_get(cases, i));
        if (!work_on(&subject, &problem, &options))
            break;
    }
    run_problem_release(&problem);
    json_decref(job);
    return cases ? EXIT_SUCCESS : EXIT_FAILURE;
}
