#include "harness/suites/markov/judge.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "core/base/value.h"
#include "harness/suites/markov/problem.h"

// Whether the answer has that truth under the name.
static bool says(const tb_trial *trial, const char *name, bool truth) {
    const tb_value value = tb_get(trial->answer, name);
    return value.kind == TB_VALUE_BOOLEAN && value.boolean == truth;
}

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

// Smaller numbers may have lost digits to underflow.
static const double underflow = 1e-290;

// By how much `high` exceeds `low`, relative to the smaller. Numbers that underflow count as 0.
static double excess(double high, double low) {
    return high <= low + underflow ? 0 : (high - low) / fabs(low);
}

// `ends` are the oracle's intervals for the least and the greatest value.
static void judge_interval(const tb_trial *trial, const double *got, const double *ends,
                           tb_verdict *verdict) {
    const bool is_decided = tb_get(trial->answer, "value").kind == TB_VALUE_BOOLEAN;
    const bool is_one_value =
        ends[0] == ends[2] && ends[1] == ends[3] && !says(trial, "is_range", true);
    const double outside =
        greater(excess(got[0], got[1]), greater(excess(got[0], ends[1]), excess(ends[2], got[1])));
    const double beyond = greater(greater(excess(ends[0], got[0]), excess(got[1], ends[3])),
                                  is_one_value ? excess(got[1], got[0]) : 0);
    const bool has_false_zero = got[1] == 0 && ends[2] > 0;
    tb_check check = {{"the interval holds the truth"},
                      got[0] < 0 || has_false_zero ? INFINITY : outside,
                      4 * DBL_EPSILON,
                      .where = {"interval"},
                      .got = got[got[0] <= ends[1]],
                      .expected = ends[2]};
    tb_verdict_add(verdict, check);
    check.name = tb_show("the interval's ends are within epsilon");
    check.error = beyond;
    check.tolerance = tb_real(trial->axes, "epsilon");
    check.is_norm = true;
    if (!says(trial, "converged", false) && !is_decided)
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
    if (!says(trial, "converged", false))
        return;
    if (tb_integer(trial->answer, "iterations") < cap)
        warn(trial, "not converged: rounding in this precision allows no narrower interval than",
             got);
    else if (tb_is(trial->axes, "stop", "interval"))
        warn(trial, "not converged within --max-iterations; the value lies in", got);
    else
        warn(trial, "not converged within --max-iterations; the last estimate is", got);
}

// Holds a bound's true or false against the oracle's. Returns whether both have decided it.
static bool judge_bound(const tb_trial *trial, const double *ends, tb_verdict *verdict) {
    const markov_query query = markov_problem_peek(trial->problem, &(int){0}).query;
    const double *hardest = query.relation >= MARKOV_AT_LEAST ? ends : ends + 2;
    const markov_truth truth =
        markov_compare(&query, hardest[0] - underflow, hardest[1] + underflow);
    const tb_value value = tb_get(trial->answer, "value");
    if (truth == MARKOV_UNDECIDED || value.kind != TB_VALUE_BOOLEAN)
        return false;
    tb_verdict_add(verdict, (tb_check){{"the bound is decided as the oracle decides it"},
                                       value.boolean != (truth == MARKOV_TRUE),
                                       .tolerance = 0});
    return true;
}

// An interval that did not converge claims little, and a far narrower one within it confirms that.
static bool confirms_wide_interval(const tb_trial *trial, const double *got, const double *ends) {
    return says(trial, "converged", false) && got[0] <= ends[0] && ends[3] <= got[1] &&
           2 * fmax(ends[1] - ends[0], ends[3] - ends[2]) < got[1] - got[0];
}

static double middle(double low, double high) {
    return low / 2 + high / 2;
}

// Returns whether the oracle's wide interval confirms it all the same.
static bool judge_sound_answer(const tb_trial *trial, const double *got, const double *ends,
                               bool is_sharp, tb_verdict *verdict) {
    judge_interval(trial, got, ends, verdict);
    if (is_sharp && (ends[3] > underflow || got[1] == 0))
        tb_set_real(trial->answer, "true_error",
                    relative_error(middle(got[0], got[1]), middle(ends[0], ends[3])));
    return judge_bound(trial, ends, verdict) || confirms_wide_interval(trial, got, ends);
}

// The usual stopping rules promise nothing, so a miss is no fault of the implementation.
static void judge_estimate(const tb_trial *trial, const double *got, const double *ends,
                           bool is_sharp, tb_verdict *verdict) {
    const double epsilon = tb_real(trial->axes, "epsilon");
    tb_verdict_add(
        verdict,
        (tb_check){{"the value is a number"}, isnan(got[0] + got[1]) ? NAN : 0, .tolerance = 0});
    if (!is_sharp)
        return;
    const double error = greater(relative_error(got[0], middle(ends[0], ends[1])),
                                 relative_error(got[1], middle(ends[2], ends[3])));
    tb_set_real(trial->answer, "true_error", error);
    if (error > epsilon)
        tb_unconfirmed(verdict,
                       "the true error is %.2g, over --epsilon %g: a small step does not mean a "
                       "small error, and --stop interval bounds it",
                       error, epsilon);
}

tb_status markov_judge_property(const tb_trial *trial, tb_verdict *verdict) {
    const double oracle_rounding = 1e-11; // The width that its own allowance may leave.
    const double *got = tb_arrays_data(trial->output, "interval");
    const double *ends = tb_arrays_data(trial->truth, "ends");
    const double width = greater(excess(ends[1], ends[0]), excess(ends[3], ends[2]));
    const bool is_sharp = width <= fmax(oracle_rounding, tb_real(trial->axes, "epsilon"));
    bool is_confirmed = is_sharp;
    if (tb_is(trial->axes, "stop", "interval"))
        is_confirmed |= judge_sound_answer(trial, got, ends, is_sharp, verdict);
    else
        judge_estimate(trial, got, ends, is_sharp, verdict);
    TB_TRY(markov_judge_step(trial, verdict));
    verdict->checked_against = is_sharp ? "oracle" : "oracle (sample)";
    warn_unless_converged(trial, got);
    if (tb_is(trial->answer, "value", "undecided"))
        warn(trial, "undecided: the bound lies within the value's interval", got);
    if (!is_confirmed)
        tb_unconfirmed(verdict,
                       "within --oracle-seconds, the oracle found only that the value lies in "
                       "[%.10g, %.10g], which is too wide to catch a wrong answer",
                       ends[0], ends[3]);
    return TB_OK;
}
