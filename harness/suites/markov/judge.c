#include "harness/suites/markov/judge.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/json.h"
#include "harness/suites/markov/problem.h"

tb_status markov_shape_step(const tb_values *axes, const tb_arrays *problem, tb_arrays *output) {
    const tb_array iterate = {
        "iterate", TB_FLOAT64, {markov_step_of(problem).rows}, .indices = "state"};
    TB_TRY(tb_arrays_add(output, iterate, NULL));
    return tb_arrays_add(output, (tb_array){"norm", .type = TB_FLOAT64}, NULL);
}

tb_status markov_shape_property(const tb_values *axes, const tb_arrays *problem,
                                tb_arrays *output) {
    TB_TRY(tb_arrays_add(output, (tb_array){"interval", TB_FLOAT64, .shape = {2}}, NULL));
    return markov_shape_step(axes, problem, output);
}

static double greater(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

static double relative_error(double got, double expected) {
    return got == expected ? 0 : fabs(got - expected) / fabs(expected);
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
        const double error = relative_error(got[row], expected);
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
        expected =
            greater(relative_error(is_single ? (float)step.x[i] : step.x[i], got[i]), expected);
        poison += 0 * got[i];
    }
    tb_verdict_add(verdict, (tb_check){{"norm"},
                                       relative_error(norm, expected) + poison,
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

// By how much `high` exceeds `low`, relative to the smaller. Numbers that underflow count as 0.
static double excess(double high, double low) {
    return high <= low + 1e-290 ? 0 : (high - low) / fabs(low);
}

// `ends` are the oracle's intervals for the least and the greatest value.
static void judge_interval(const tb_trial *trial, const double *got, const double *ends,
                           tb_verdict *verdict) {
    const bool is_decided = json_is_boolean(json_object_get(trial->answer, "value"));
    const bool is_one_value = ends[0] == ends[2] && ends[1] == ends[3] &&
                              !json_is_true(json_object_get(trial->answer, "is_range"));
    const double outside =
        greater(excess(got[0], got[1]), greater(excess(got[0], ends[1]), excess(ends[2], got[1])));
    const double beyond = greater(greater(excess(ends[0], got[0]), excess(got[1], ends[3])),
                                  is_one_value ? excess(got[1], got[0]) : 0);
    tb_check check = {{"the interval holds the truth"},
                      got[0] < 0 ? INFINITY : outside,
                      4 * DBL_EPSILON,
                      .where = {"interval"},
                      .got = got[got[0] <= ends[1]],
                      .expected = ends[2]};
    tb_verdict_add(verdict, check);
    check.name = tb_show("the interval's ends are within epsilon");
    check.error = beyond;
    check.tolerance = tb_real(trial->axes, "epsilon");
    check.is_norm = true;
    if (!json_is_false(json_object_get(trial->answer, "converged")) && !is_decided)
        tb_verdict_add(verdict, check);
}

static void warn(const tb_trial *trial, const char *what, const double *interval) {
    char *warning = tb_format("%s: %s [%.10g, %.10g]", tb_text(trial->answer, "property_text"),
                              what, interval[0], interval[1]);
    if (!tb_has(trial->answer, "warning"))
        tb_set_text(trial->answer, "warning", warning);
    free(warning);
}

static void warn_unless_converged(const tb_trial *trial, const double *got) {
    const int64_t cap = tb_integer(trial->axes, "max-iterations");
    if (!json_is_false(json_object_get(trial->answer, "converged")))
        return;
    warn(trial,
         tb_integer(trial->answer, "iterations") < cap
             ? "not converged: rounding in this precision allows no narrower interval than"
         : tb_is(trial->axes, "stop", "interval")
             ? "not converged within --max-iterations; the value lies in"
             : "not converged within --max-iterations; the last estimate is",
         got);
}

tb_status markov_judge_property(const tb_trial *trial, tb_verdict *verdict) {
    const double *got = tb_arrays_data(trial->output, "interval");
    const double *ends = tb_arrays_data(trial->truth, "ends");
    const double blur = greater(excess(ends[1], ends[0]), excess(ends[3], ends[2]));
    const bool is_sharp = blur <= fmax(1e-9, tb_real(trial->axes, "epsilon"));
    const double error = greater(greater(excess(got[0], ends[1]), excess(ends[0], got[0])),
                                 greater(excess(got[1], ends[3]), excess(ends[2], got[1])));
    if (tb_is(trial->axes, "stop", "interval"))
        judge_interval(trial, got, ends, verdict);
    else
        tb_verdict_add(
            verdict, (tb_check){{"the value is a number"}, isnan(error) ? NAN : 0, .tolerance = 0});
    TB_TRY(markov_judge_step(trial, verdict));
    verdict->checked_against = is_sharp ? "oracle" : "oracle (sample)";
    warn_unless_converged(trial, got);
    if (tb_is(trial->answer, "value", "undecided"))
        warn(trial, "undecided: the bound lies within the value's interval", got);
    if (!is_sharp)
        warn(trial, "within --oracle-seconds, the oracle could confirm only that the value lies in",
             (double[]){ends[0], ends[3]});
    if (is_sharp && !tb_is(trial->axes, "stop", "interval"))
        tb_set_real(trial->answer, "true_error",
                    greater(relative_error(got[0], ends[0] / 2 + ends[1] / 2),
                            relative_error(got[1], ends[2] / 2 + ends[3] / 2)));
    else if (is_sharp)
        tb_set_real(trial->answer, "true_error",
                    relative_error(got[0] / 2 + got[1] / 2, ends[0] / 2 + ends[3] / 2));
    return TB_OK;
}
