#include "harness/suites/markov/stepper.h"

#include "core/base/text.h"
#include "core/markov/operations.h"
#include "harness/suites/markov/problem.h"

static tb_status open_on(const tb_context *context, const markov_method *method,
                         const markov_problem *p, markov_step step, markov_stepper *stepper) {
    markov_system *system = &stepper->system;
    dd_forest *f = p->chain.forest;
    void *in = NULL, *constant = NULL;
    TB_TRY(markov_system_open(system, context, method, &p->chain, p->unknown, step.iteration));
    stepper->sweep = system->sweep;
    TB_TRY(markov_system_vector(system, step.x, &in));
    TB_TRY(markov_system_vector(system, NULL, &stepper->sweep.out));
    if (step.has_constant)
        TB_TRY(markov_system_constant(
            system, &p->chain,
            dd_apply(f, DD_PLUS, p->reward, dd_multiply(f, p->chain.matrix, p->certain)),
            &constant));
    stepper->sweep.in = in;
    stepper->sweep.constant = constant;
    stepper->sweep.relative = true;
    stepper->sweep.stop_at = -1;
    return tb_pool_take(system->context.device, 3, sizeof(double), &stepper->norms);
}

tb_status markov_stepper_open(const tb_context *context, const markov_method *method,
                              const tb_arrays *problem, markov_stepper *stepper) {
    tb_pool diagrams = {0};
    markov_problem p;
    tb_status status = markov_problem_load(problem, &diagrams, &p);
    if (status == TB_OK)
        status = open_on(context, method, &p, markov_step_of(problem), stepper);
    tb_pool_release(&diagrams);
    return status;
}

tb_status markov_stepper_run(markov_stepper *stepper) {
    const markov_system *system = &stepper->system;
    for (int i = 0; i < 3; i++)
        stepper->sweep.norms[i] = stepper->norms + (stepper->runs + i) % 3;
    stepper->runs++;
    return system->method.backend->sweep(&system->context, system->matrix, &stepper->sweep);
}

tb_status markov_stepper_fetch(const tb_context *context, const markov_stepper *stepper,
                               const tb_arrays *output) {
    const markov_sweep *sweep = &stepper->sweep;
    TB_TRY(tb_device_memory(context)->copy(tb_arrays_data(output, "norm"), sweep->norms[1],
                                           sizeof(double)));
    tb_mark(context, context->device == context->host ? NULL : "download");
    const tb_status status = markov_system_read(&stepper->system, sweep->out, 0, sweep->rows,
                                                tb_arrays_data(output, "iterate"));
    tb_mark(context, NULL);
    return status;
}

void markov_describe_layout(const markov_figures *figures, tb_values *answer) {
    const markov_bytes *bytes = &figures->bytes;
    tb_set_integer(answer, "level", figures->level);
    tb_set_text(answer, "cut", tb_show("%d of %d", figures->level, figures->levels).text);
    tb_set_integer(answer, "entries", figures->entries);
    tb_set_integer(answer, "submatrices", figures->submatrices);
    tb_set_integer(answer, "stored_entries", figures->stored_entries);
    tb_set_integer(answer, "instances", figures->instances);
    tb_set_integer(answer, "matrix_bytes",
                   (int64_t)(bytes->submatrices + bytes->instances + bytes->slices));
    tb_set_integer(answer, "submatrix_bytes", (int64_t)bytes->submatrices);
    tb_set_integer(answer, "instance_bytes", (int64_t)bytes->instances);
    tb_set_integer(answer, "slice_bytes", (int64_t)bytes->slices);
    tb_set_integer(answer, "diagonal_bytes", (int64_t)figures->diagonal_bytes);
}

void markov_describe_work(double flops, double bytes, tb_values *answer) {
    tb_set_real(answer, "flops", flops);
    tb_set_real(answer, "bytes", bytes);
}

static void release_nothing(void *data, size_t bytes) {}

void markov_report_bytes(const tb_context *context, size_t bytes) {
    if (bytes > context->device->bytes)
        tb_pool_adopt(context->device, NULL, bytes - context->device->bytes, release_nothing);
}
