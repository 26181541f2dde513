#include "harness/run/ceilings.h"

#include <math.h>

#include "harness/run/axes.h"
#include "harness/run/launch.h"
#include "harness/run/plan.h"
#include "harness/run/supervisor.h"

// Appends a request, [benchmark, settings], for a ceiling on the record's device.
static void want(json_t *wanted, const tb_benchmark *benchmark, const json_t *record,
                 const char *settings) {
    json_t *given = run_parse_settings(settings);
    json_object_set_new(given, "impl", json_pack("[O]", json_object_get(record, "device")));
    const int64_t threads = tb_integer(json_object_get(record, "axes"), "threads");
    if (threads > 0)
        json_object_set_new(given, "threads", json_pack("[s]", tb_show("%d", (int)threads).text));
    json_t *request = json_pack("[[s] o]", benchmark->name, given);
    tb_json_intern(wanted, request);
    json_decref(request);
}

static tb_status plan_ceilings(const tb_catalogue *catalogue, const json_t *plan, json_t *cases) {
    json_t *wanted = json_array(), *item = NULL;
    size_t i = 0;
    json_array_foreach (plan, i, item) {
        if (!run_is_admitted(item))
            continue;
        const tb_needs needs = run_needs_of(catalogue, item);
        want(wanted, catalogue->bandwidth, item, "");
        want(wanted, catalogue->flops, item,
             tb_show("kernel=%s precision=%s", needs.rate_kernel,
                     tb_precision_name(needs.rate_precision))
                 .text);
    }
    tb_status status = TB_OK;
    json_array_foreach (wanted, i, item) {
        const run_request request = {catalogue, json_array_get(item, 0), json_array_get(item, 1),
                                     "quick"};
        status = status == TB_OK ? run_plan(&request, cases) : status;
    }
    json_decref(wanted);
    return status;
}

typedef struct {
    run_listener listener;
    const tb_catalogue *catalogue;
    json_t *ceilings;
} collector;

static tb_status collect(run_listener *listener, json_t *row) {
    const collector *c = (collector *)listener;
    const json_t *axes = json_object_get(row, "axes");
    if (!tb_json_is(row, "status", "pass")) {
        fprintf(stderr, "twinbench: warning: no %s ceiling on the %s: %s\n",
                tb_text(axes, "kernel"), tb_text(row, "device"), tb_text(row, "reason"));
        return TB_OK;
    }
    const char *metric = tb_json_is(row, "benchmark", c->catalogue->bandwidth->name)
                             ? "gbytes_per_second"
                             : "gflops";
    json_array_append_new(c->ceilings,
                          json_pack("{sO sO* sO sO sO}", "device", json_object_get(row, "device"),
                                    "threads", json_object_get(axes, "threads"), "kernel",
                                    json_object_get(axes, "kernel"), "precision",
                                    json_object_get(axes, "precision"), metric,
                                    json_object_get(row, metric)));
    return TB_OK;
}

static tb_status measure(collector *c, const run_gpu *gpu, json_t *cases,
                         const run_options *options) {
    TB_TRY(run_admit(c->catalogue, gpu, cases));
    for (size_t i = json_array_size(cases); i-- > 0;)
        if (!run_is_admitted(json_array_get(cases, i))) {
            collect(&c->listener, json_array_get(cases, i));
            json_array_remove(cases, i);
        }
    run_options own = run_default_options();
    own.timed = own.measures_ceiling = true;
    own.device = options->device;
    own.timeout_seconds = options->timeout_seconds;
    own.sample_seconds = fmin(1, 2 * options->sample_seconds);
    return run_supervise(c->catalogue, cases, &own, &c->listener);
}

tb_status run_measure_ceilings(const tb_catalogue *catalogue, const run_gpu *gpu,
                               const json_t *plan, const run_options *options, json_t *ceilings) {
    collector c = {.listener = {.finished = collect}, .catalogue = catalogue, .ceilings = ceilings};
    json_t *cases = json_array();
    tb_status status = plan_ceilings(catalogue, plan, cases);
    if (status == TB_OK)
        status = measure(&c, gpu, cases, options);
    json_decref(cases);
    return status;
}

void run_add_roofline(const tb_catalogue *catalogue, const json_t *ceilings, json_t *row) {
    if (!json_object_get(row, "seconds"))
        return;
    const tb_needs needs = run_needs_of(catalogue, row);
    double bandwidth = 0, rate = 0;
    size_t i = 0;
    const json_t *ceiling = NULL;
    json_array_foreach (ceilings, i, ceiling) {
        if (!tb_is(ceiling, "device", tb_text(row, "device")) ||
            tb_integer(ceiling, "threads") != tb_integer(json_object_get(row, "axes"), "threads"))
            continue;
        bandwidth = fmax(bandwidth, tb_real(ceiling, "gbytes_per_second"));
        if (tb_is(ceiling, "kernel", needs.rate_kernel) &&
            tb_precision_of(ceiling) == needs.rate_precision)
            rate = tb_real(ceiling, "gflops");
    }
    if (bandwidth > 0 && rate > 0)
        tb_set_real(
            row, "roofline",
            fmax(tb_real(row, "gflops") / rate, tb_real(row, "gbytes_per_second") / bandwidth) /
                run_ranks_of(row));
}
