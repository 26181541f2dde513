#include "harness/run/ceilings.h"

#include <math.h>

#include "harness/results/ceilings.h"
#include "harness/run/axes.h"
#include "harness/run/launch.h"
#include "harness/run/plan.h"
#include "harness/run/supervisor.h"

typedef struct {
    const tb_catalogue *catalogue;
    tb_texts asked; // The requests so far.
    results_cases cases;
} planner;

// Plans a ceiling on the device of `user`, with its threads.
static tb_status want(planner *c, const tb_benchmark *benchmark, const results_case *user,
                      const char *settings) {
    const int threads = (int)tb_integer(user->axes, "threads");
    settings = tb_sprintf("%s impl=%s %s", settings, user->device,
                          threads > 0 ? tb_sprintf("threads=%d", threads) : "");
    if (!tb_add_text(&c->asked, settings))
        return TB_OK;
    return run_plan(&(run_request){c->catalogue, TB_TEXTS_OF(benchmark->name),
                                   run_parse_settings(settings), "quick", ""},
                    &c->cases);
}

static results_ceiling ceiling_of(const results_case *row, bool is_bandwidth) {
    return (results_ceiling){
        .device = row->device,
        .threads = tb_has(row->axes, "threads") ? (int)tb_integer(row->axes, "threads") : -1,
        .kernel = tb_text(row->axes, "kernel"),
        .precision = tb_text(row->axes, "precision"),
        .gflops = is_bandwidth ? TB_NO_NUMBER : row->gflops,
        .gbytes_per_second = is_bandwidth ? row->gbytes_per_second : TB_NO_NUMBER};
}

tb_status run_measure_ceilings(const tb_catalogue *catalogue, const run_gpu *gpu,
                               results_cases plan, const results_options *options,
                               results_ceilings *ceilings) {
    planner c = {.catalogue = catalogue};
    run_listener heard = {0};
    const results_cases users = results_with_status(plan, RESULTS_PLANNED);
    TB_EACH (user, users) {
        const tb_needs needs = run_needs_of(catalogue, user);
        TB_TRY(want(&c, catalogue->bandwidth, user, ""));
        TB_TRY(want(&c, catalogue->flops, user,
                    tb_sprintf("kernel=%s precision=%s", needs.rate_kernel,
                               tb_precision_name(needs.rate_precision))));
    }
    TB_TRY(run_preflight(catalogue, gpu, c.cases));
    TB_EACH (row, c.cases)
        if (row->status != RESULTS_PLANNED)
            TB_PUSH(&heard.rows, row);
    run_job job = {run_default_options(), results_with_status(c.cases, RESULTS_PLANNED)};
    job.options.timed = job.options.measures_ceiling = true;
    job.options.device = options->device;
    job.options.timeout_seconds = options->timeout_seconds;
    job.options.sample_seconds = fmin(1, 2 * options->sample_seconds);
    TB_TRY(run_supervise(catalogue, &job, NULL, &heard));
    TB_EACH (row, heard.rows)
        if (row->status == RESULTS_PASSED)
            TB_PUSH(ceilings,
                    ceiling_of(row, strcmp(row->benchmark, catalogue->bandwidth->name) == 0));
        else
            tb_say("warning: no %s ceiling on the %s: %s", tb_text(row->axes, "kernel"),
                   row->device, row->reason);
    return TB_OK;
}

void run_add_roofline(const tb_catalogue *catalogue, results_ceilings ceilings, results_case *row) {
    if (!results_is_timed(row))
        return;
    const tb_needs needs = run_needs_of(catalogue, row);
    const results_roof roof = results_roof_over(row, ceilings, needs.rate_kernel,
                                                tb_precision_name(needs.rate_precision));
    if (roof.gflops > 0 && roof.gbytes_per_second > 0)
        row->roofline =
            fmax(row->gflops / roof.gflops, row->gbytes_per_second / roof.gbytes_per_second) /
            run_ranks_of(row);
}
