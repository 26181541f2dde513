#include "harness/suites/markov/checking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/base/value.h"
#include "core/markov/operations.h"
#include "harness/suites/markov/printing.h"
#include "harness/suites/markov/stepper.h"

tb_status markov_checking_load(const tb_context *context, void *state, const tb_values *axes,
                               const tb_arrays *problem) {
    ((markov_checking *)state)->problem = problem;
    return TB_OK;
}

void markov_checking_teardown(void *state) {
    markov_checking *s = state;
    markov_certificate_release(&s->certificate);
    tb_pool_release(&s->diagrams);
    s->chain.forest = NULL;
    s->settings.printed = NULL;
}

tb_status markov_checking_poison(const tb_context *context, void *state) {
    markov_checking_teardown(state);
    ((markov_checking *)state)->result = (markov_result){.lower = NAN, .upper = NAN};
    return TB_OK;
}

// Each run has a fresh forest, or it would find the last one's results in its cache.
tb_status markov_checking_run(const tb_context *context, void *state) {
    markov_checking *s = state;
    markov_problem p;
    markov_checking_teardown(s);
    TB_TRY(markov_problem_load(s->problem, &s->diagrams, &p));
    s->chain = p.chain;
    s->is_range = p.query.filter == MARKOV_RANGE && dd_count_states(p.chain.forest, p.focus) > 1;
    if (p.printed != DD_ZERO)
        TB_TRY(tb_pool_take(&s->diagrams, markov_printed_count(s->problem),
                            sizeof *s->settings.printed, &s->settings.printed));
    const tb_status status = markov_check(context, &s->settings, &p, &s->certificate, &s->result);
    if (!s->has_run)
        markov_report_bytes(context, (size_t)s->result.tally.peak_bytes);
    s->has_run = true;
    return status;
}

static tb_status probe(const tb_context *context, const markov_checking *s,
                       const tb_arrays *output) {
    tb_context unobserved = *context;
    markov_method method = s->settings.method;
    markov_stepper stepper = {0};
    unobserved.observer = NULL;
    method.gauss_seidel = false;
    tb_status status = markov_stepper_open(&unobserved, &method, s->problem, &stepper);
    if (status == TB_OK)
        status = markov_stepper_run(&stepper);
    if (status == TB_OK)
        status = markov_stepper_fetch(&unobserved, &stepper, output);
    markov_system_close(&stepper.system);
    return status;
}

static tb_value value_of(const markov_checking *s) {
    const markov_result *r = &s->result;
    const bool is_undefined = r->lower == -INFINITY && r->upper == INFINITY;
    if (markov_problem_peek(s->problem, &(int){0}).query.relation == MARKOV_UNBOUNDED &&
        !is_undefined)
        return tb_real_value(r->lower == r->upper ? r->lower : r->lower / 2 + r->upper / 2);
    return r->truth == MARKOV_UNDECIDED ? tb_text_value("undecided")
                                        : tb_boolean_value(r->truth == MARKOV_TRUE);
}

static void describe_solvers(const markov_checking *s, tb_values *answer) {
    const char *const names[] = {"topological", "bicgstab",
                                 s->settings.method.gauss_seidel ? "gauss-seidel" : "jacobi",
                                 "steps"};
    char *list = NULL;
    for (int i = 0; i < TB_COUNT(names); i++)
        if (s->result.tally.used & 1u << i)
            tb_list_add(&list, names[i]);
    tb_set_text(answer, "solver", list ? list : "graph");
    free(list);
}

tb_status markov_checking_fetch(const tb_context *context, void *state, const tb_arrays *output,
                                tb_values *answer) {
    const markov_checking *s = state;
    const markov_result *r = &s->result;
    const double interval[] = {r->lower, r->upper};
    memcpy(tb_arrays_data(output, "interval"), interval, sizeof interval);
    tb_put(answer, "value", value_of(s));
    tb_set_real(answer, "lower", r->lower);
    tb_set_real(answer, "upper", r->upper);
    tb_set_reals(answer, "interval", interval, 2);
    tb_put(answer, "is_range", tb_boolean_value(s->is_range));
    tb_put(answer, "converged", tb_boolean_value(r->converged));
    tb_set_integer(answer, "iterations", r->tally.iterations);
    tb_set_real(answer, "sweeps", r->tally.sweeps);
    describe_solvers(s, answer);
    if (r->tally.sweeps > 0)
        markov_describe_layout(&r->tally.figures, answer);
    markov_describe_work(r->tally.flops, r->tally.bytes, answer);
    const tb_array *certificate = tb_arrays_find(output, "certificate");
    if (certificate && s->chain.forest)
        TB_TRY(markov_certificate_read(&s->certificate, context, &s->chain, certificate->data));
    if (s->settings.printed)
        memcpy(tb_arrays_data(output, "printed"), s->settings.printed,
               (size_t)markov_printed_count(s->problem) * sizeof *s->settings.printed);
    return probe(context, s, output);
}
