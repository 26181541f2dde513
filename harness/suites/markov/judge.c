#include "harness/suites/markov/judge.h"

#include <inttypes.h>
#include <math.h>

#include "harness/suites/markov/errors.h"
#include "harness/suites/markov/problem.h"

tb_status markov_shape_step(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    const tb_array iterate = {
        "iterate", TB_FLOAT64, {markov_step_of(problem).rows}, .indices = "state"};
    TB_TRY(tb_arrays_add(output, iterate, NULL));
    return tb_arrays_add(output, (tb_array){"norm", .type = TB_FLOAT64}, NULL);
}

// No term is negative, so every entry is held to its own size. It has a few roundings of its
// factors, and those of a sum of `longest` terms. The oracle's own row has another output as truth.
static void judge_iterate(const tb_trial *trial, double unit, tb_verdict *verdict) {
    const tb_array *jacobi = tb_arrays_find(trial->truth, "jacobi");
    const tb_array *truth = jacobi ? jacobi : tb_arrays_find(trial->truth, "iterate");
    const tb_array *sample = tb_arrays_find(trial->truth, "jacobi.rows");
    const double *x = markov_step_of(trial->problem).x,
                 *got = tb_arrays_data(trial->output, "iterate");
    const double omega = jacobi ? tb_real(trial->axes, "omega") : 1;
    const double longest = jacobi ? (double)*(int64_t *)tb_arrays_data(trial->truth, "longest_row")
                                  : tb_real(trial->answer, "longest_row");
    tb_check worst = {{"iterate, worst element"}, .tolerance = (12 + 2 * sqrt(longest)) * unit};
    double squares = 0;
    int64_t worst_row = 0;
    for (int64_t i = 0; i < truth->shape[0]; i++) {
        const int64_t row = sample ? ((const int64_t *)sample->data)[i] : i;
        const double expected = (1 - omega) * x[row] + omega * ((const double *)truth->data)[i];
        const double error = markov_relative_error(got[row], expected);
        squares += error * error;
        if (i == 0 || (!(error <= worst.error) && !isnan(worst.error))) {
            worst.error = error;
            worst.got = got[worst_row = row];
            worst.expected = expected;
        }
    }
    worst.where = tb_show("iterate[state %" PRId64 "]", worst_row);
    tb_check all = worst;
    all.name = tb_show("iterate, norm-wise");
    all.error = sqrt(squares / (double)truth->shape[0]);
    all.tolerance = worst.tolerance / 2;
    all.is_norm = true;
    tb_verdict_add(verdict, all);
    tb_verdict_add(verdict, worst);
    verdict->checked_against = sample ? "oracle (sample)" : "oracle";
}

// It must be that of the whole output, which also shows a NaN outside a sample.
static void judge_norm(const tb_trial *trial, double unit, tb_verdict *verdict) {
    const markov_step step = markov_step_of(trial->problem);
    const double *got = tb_arrays_data(trial->output, "iterate");
    const double norm = *(const double *)tb_arrays_data(trial->output, "norm");
    const bool is_single = tb_precision_of(trial->axes) == TB_SINGLE;
    double expected = 0, poison = 0;
#pragma omp parallel for reduction(max : expected) reduction(+ : poison) if (step.rows > 100000)
    for (int64_t i = 0; i < step.rows; i++) {
        expected = markov_worse(
            markov_relative_error(is_single ? (float)step.x[i] : step.x[i], got[i]), expected);
        poison += 0 * got[i];
    }
    tb_verdict_add(verdict, (tb_check){{"norm"},
                                       markov_relative_error(norm, expected) + poison,
                                       4 * unit,
                                       .where = {"norm"},
                                       .got = norm,
                                       .expected = expected});
}

static void describe_chain(const tb_trial *trial) {
    const int64_t *counts = tb_arrays_data(trial->problem, "counts");
    const char *property = tb_arrays_data(trial->problem, "property");
    const char *const names[] = {"states", "transitions", "initial_states", "deadlocks"};
    for (int i = 0; i < TB_COUNT(names); i++)
        tb_set_integer(trial->answer, names[i], counts[i]);
    if (*property)
        tb_set_text(trial->answer, "property_text", property);
}

tb_status markov_judge_step(const tb_trial *trial, tb_verdict *verdict) {
    const double unit = tb_unit_roundoff(tb_precision_of(trial->axes));
    judge_iterate(trial, unit, verdict);
    judge_norm(trial, unit, verdict);
    describe_chain(trial);
    return TB_OK;
}
