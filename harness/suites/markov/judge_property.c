// The checks of markov/check.
#include <float.h>
#include <stdlib.h>

#include "core/base/value.h"
#include "core/markov/certificate.h"
#include "harness/suites/markov/errors.h"
#include "harness/suites/markov/judge.h"
#include "harness/suites/markov/printing.h"
#include "harness/suites/markov/problem.h"
#include "harness/suites/markov/proofs.h"

tb_status markov_shape_property(const tb_values *axes, const tb_arrays *problem,
                                tb_arrays *output) {
    const markov_problem p = markov_problem_peek(problem, &(int){0});
    const int64_t slots = markov_slot_count(&p), states = markov_step_of(problem).rows;
    TB_TRY(tb_arrays_add(output, (tb_array){"interval", TB_FLOAT64, .shape = {2}}, NULL));
    TB_TRY(markov_shape_step(axes, problem, output));
    const tb_array printed = {
        "printed", TB_FLOAT64, {markov_printed_count(problem), 2}, .indices = "state,end"};
    TB_TRY(printed.shape[0] > 0 ? tb_arrays_add(output, printed, NULL) : TB_OK);
    const tb_array certificate = {"certificate",
                                  TB_FLOAT64,
                                  {slots, MARKOV_CERTIFICATE_ROWS, states},
                                  .indices = "operator,row,state"};
    return slots > 0 && states > MARKOV_ORACLE_MAX_ELIMINATED
               ? tb_arrays_add(output, certificate, NULL)
               : TB_OK;
}

// Whether the answer has that truth under the name.
static bool says(const tb_trial *trial, const char *name, bool truth) {
    const tb_value value = tb_get(trial->answer, name);
    return value.kind == TB_VALUE_BOOLEAN && value.boolean == truth;
}

// Smaller numbers may have lost digits to underflow.
static const double underflow = 1e-290;

// The width that the oracle's own allowance may leave.
static const double oracle_rounding = 1e-11;

static bool is_formula(const tb_trial *trial) {
    return tb_arrays_find(trial->problem, "formula");
}

// By how much `high` exceeds `low`, relative to the smaller. Numbers that underflow count as 0.
static double excess(double high, double low) {
    return high <= low + underflow ? 0 : (high - low) / fabs(low);
}

// How far an interval is from holding a value in `least`, and one in `greatest`.
static double miss_of(const double *got, const double *least, const double *greatest) {
    return markov_worse(excess(got[0], got[1]),
                        markov_worse(excess(got[0], least[1]), excess(greatest[0], got[1])));
}

// How far its ends lie beyond those values.
static double overhang_of(const double *got, const double *least, const double *greatest) {
    return markov_worse(excess(least[0], got[0]), excess(got[1], greatest[1]));
}

static void judge_printed(const tb_trial *trial, const double *ends, tb_verdict *verdict) {
    const int64_t count = markov_printed_count(trial->problem);
    if (count == 0)
        return;
    const double *got = tb_arrays_data(trial->output, "printed");
    double miss = 0, overhang = 0;
    for (int64_t i = 0; i < count; i++, got += 2, ends += 2) {
        miss = markov_worse(miss, miss_of(got, ends, ends));
        overhang = markov_worse(overhang, overhang_of(got, ends, ends));
    }
    tb_verdict_add(
        verdict,
        (tb_check){{"the printed intervals hold the truth"}, miss, .tolerance = 4 * DBL_EPSILON});
    if (!says(trial, "converged", false))
        tb_verdict_add(verdict, (tb_check){{"the printed intervals' ends are within epsilon"},
                                           overhang,
                                           tb_real(trial->axes, "epsilon"),
                                           .is_norm = true});
}

// `ends` are those of proofs.h.
static void judge_interval(const tb_trial *trial, const double *got, const double *ends,
                           tb_verdict *verdict) {
    const bool is_decided = tb_get(trial->answer, "value").kind == TB_VALUE_BOOLEAN;
    const bool is_one_value =
        ends[0] == ends[2] && ends[1] == ends[3] && !says(trial, "is_range", true);
    const double outside = miss_of(got, ends, ends + 2);
    const double beyond =
        markov_worse(overhang_of(got, ends, ends + 2), is_one_value ? excess(got[1], got[0]) : 0);
    const bool has_false_zero = got[1] == 0 && ends[2] > 0;
    const bool is_negative = got[0] < 0 && !is_formula(trial);
    tb_check check = {{"the interval holds the truth"},
                      is_negative || has_false_zero ? INFINITY : outside,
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
    char *warning = tb_format("%s: %s [%s]", tb_text(trial->answer, "property_text"), what,
                              tb_show_interval(interval[0], interval[1], 10).text);
    if (!tb_has(trial->answer, "warning"))
        tb_set_text(trial->answer, "warning", warning);
    free(warning);
}

static bool has_reached_cap(const tb_trial *trial) {
    return tb_integer(trial->answer, "iterations") >= tb_integer(trial->axes, "max-iterations");
}

static void warn_unless_converged(const tb_trial *trial, const double *got) {
    if (!says(trial, "converged", false))
        return;
    if (!has_reached_cap(trial) && is_formula(trial))
        warn(trial,
             "not converged: a nested bound stays undecided, or an operation cancels or is "
             "undefined; the value lies in",
             got);
    else if (!has_reached_cap(trial))
        warn(trial, "not converged: rounding in this precision allows no narrower interval than",
             got);
    else if (tb_is(trial->axes, "stop", "interval"))
        warn(trial, "not converged within --max-iterations; the value lies in", got);
    else
        warn(trial, "not converged within --max-iterations; the last estimate is", got);
}

// The oracle's decision of a bound that the answer has decided. A lower end above 0 is never an
// underflow.
static markov_truth decision_of(const tb_trial *trial, const double *ends) {
    const markov_query query = markov_problem_peek(trial->problem, &(int){0}).query;
    const double *hardest = query.relation >= MARKOV_AT_LEAST ? ends : ends + 2;
    if (tb_get(trial->answer, "value").kind != TB_VALUE_BOOLEAN)
        return MARKOV_UNDECIDED;
    return markov_compare(&query, hardest[0] - (query.threshold == 0 ? 0 : underflow),
                          hardest[1] + underflow);
}

// An interval that did not converge claims little, and a far narrower one within it confirms that.
// Where a nested bound is undecided, none is much narrower.
static bool confirms_wide_interval(const tb_trial *trial, const double *got, const double *ends) {
    const double slack = is_formula(trial) ? oracle_rounding : 0;
    return says(trial, "converged", false) && excess(got[0], ends[0]) <= slack &&
           excess(ends[3], got[1]) <= slack &&
           (is_formula(trial) || 2 * fmax(ends[1] - ends[0], ends[3] - ends[2]) < got[1] - got[0]);
}

static double width_of(const tb_trial *trial, const double *ends) {
    const int64_t count = tb_array_length(tb_arrays_find(trial->truth, "ends"));
    double width = 0;
    for (int64_t i = 0; i < count; i += 2)
        width = markov_worse(width, excess(ends[i + 1], ends[i]));
    return width;
}

static double wanted_width(const tb_trial *trial) {
    return fmax(oracle_rounding, tb_real(trial->axes, "epsilon"));
}

// Whether the oracle's intervals could have caught a wrong answer.
static bool can_confirm(const tb_trial *trial, const double *got, const double *ends) {
    return width_of(trial, ends) <= wanted_width(trial) ||
           (tb_is(trial->axes, "stop", "interval") && markov_printed_count(trial->problem) == 0 &&
            (decision_of(trial, ends) != MARKOV_UNDECIDED ||
             confirms_wide_interval(trial, got, ends)));
}

static const double *offered_certificate(const tb_trial *trial) {
    const tb_array *array = tb_arrays_find(trial->output, "certificate");
    for (int64_t i = 0, count = array ? tb_array_length(array) : 0; i < count; i++)
        if (!isnan(((const double *)array->data)[i]))
            return array->data;
    return NULL;
}

// Narrows the truth's ends as far as it takes: by the output's certificate, then by one of `cpu`,
// and last by the oracle's own elimination and iteration. `cpu` gets a few times the answer's
// iterations, at least. Where those ran out, it would hardly do better, so elimination comes first.
static tb_status seek_proof(const tb_trial *trial, const double *got, double *ends) {
    const markov_problem p = markov_problem_peek(trial->problem, &(int){0});
    const int64_t *counts = tb_arrays_data(trial->problem, "counts");
    const double seconds = *(const double *)tb_arrays_data(trial->truth, "oracle_seconds");
    tb_set_text(trial->answer, "proof", "oracle");
    if (can_confirm(trial, got, ends) || markov_slot_count(&p) == 0 ||
        !markov_oracle_has_room(trial->problem))
        return TB_OK;
    markov_oracle_task task = {.visits = markov_visits_within(0.7 * seconds),
                               .certificate = offered_certificate(trial),
                               .epsilon = wanted_width(trial)};
    if (task.certificate || counts[0] <= MARKOV_ORACLE_MAX_ELIMINATED)
        TB_TRY(markov_narrow_ends(trial->problem, task, ends));
    if (can_confirm(trial, got, ends) && task.certificate)
        tb_set_text(trial->answer, "proof", "certificate");
    if (can_confirm(trial, got, ends) || counts[0] <= MARKOV_ORACLE_MAX_ELIMINATED)
        return TB_OK;
    task.eliminates = true;
    task.answer_visits = tb_real(trial->answer, "flops") / 2;
    if (has_reached_cap(trial)) {
        TB_TRY(markov_narrow_ends(trial->problem, task, ends));
        if (can_confirm(trial, got, ends))
            return TB_OK;
        task.eliminates = false;
    }
    const double iterations = fmax(task.visits / (double)(counts[0] + counts[1]),
                                   2000 + 8 * tb_real(trial->answer, "iterations"));
    task.iterates = true;
    return markov_narrow_ends_with_help(trial->problem, task, iterations, ends);
}

static double middle(double low, double high) {
    return low / 2 + high / 2;
}

// An interval as wide as the answer's says nothing of its error.
static void judge_sound_answer(const tb_trial *trial, const double *got, const double *ends,
                               tb_verdict *verdict) {
    const markov_truth truth = decision_of(trial, ends);
    const double own_width = fmin(wanted_width(trial), excess(got[1], got[0]));
    judge_interval(trial, got, ends, verdict);
    judge_printed(trial, ends + MARKOV_FOCUS_ENDS, verdict);
    if (width_of(trial, ends) <= fmax(oracle_rounding, own_width / 8) &&
        (fabs(ends[3]) > underflow || got[1] == 0))
        tb_set_real(trial->answer, "true_error",
                    markov_relative_error(middle(got[0], got[1]), middle(ends[0], ends[3])));
    if (truth != MARKOV_UNDECIDED)
        tb_verdict_add(verdict, (tb_check){{"the bound is decided as the oracle decides it"},
                                           !says(trial, "value", truth == MARKOV_TRUE),
                                           .tolerance = 0});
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
    double error = markov_worse(markov_relative_error(got[0], middle(ends[0], ends[1])),
                                markov_relative_error(got[1], middle(ends[2], ends[3])));
    const tb_array *printed = tb_arrays_find(trial->output, "printed");
    for (int64_t i = 0; printed && i < tb_array_length(printed); i++)
        error = markov_worse(error, markov_relative_error(((const double *)printed->data)[i],
                                                          ends[MARKOV_FOCUS_ENDS + i]));
    tb_set_real(trial->answer, "true_error", error);
    if (error > epsilon)
        tb_unconfirmed(verdict,
                       "the true error is %.2g, over --epsilon %g: a small step does not mean a "
                       "small error, and --stop interval bounds it",
                       error, epsilon);
}

static tb_status judge(const tb_trial *trial, double *ends, tb_verdict *verdict) {
    const double *got = tb_arrays_data(trial->output, "interval");
    TB_TRY(seek_proof(trial, got, ends));
    const bool is_sharp = width_of(trial, ends) <= wanted_width(trial);
    if (tb_is(trial->axes, "stop", "interval"))
        judge_sound_answer(trial, got, ends, verdict);
    else
        judge_estimate(trial, got, ends, is_sharp, verdict);
    TB_TRY(markov_judge_step(trial, verdict));
    verdict->checked_against = is_sharp ? "oracle" : "oracle (sample)";
    warn_unless_converged(trial, got);
    if (is_sharp && says(trial, "converged", false))
        tb_set_reals(trial->answer, "oracle_interval", (double[]){ends[0], ends[3]}, 2);
    if (tb_is(trial->answer, "value", "undecided"))
        warn(trial,
             is_formula(trial) ? "undecided: with 0 for false and 1 for true, it lies in"
                               : "undecided: the bound lies within the value's interval",
             got);
    if (!can_confirm(trial, got, ends))
        tb_unconfirmed(verdict,
                       "the oracle found only that the value lies in [%s], which is too wide to "
                       "catch a wrong answer; %sthe oracle ran out of --oracle-seconds or memory",
                       tb_show_interval(ends[0], ends[3], 10).text,
                       is_formula(trial) ? "either the property hangs on a tie, or " : "");
    return markov_describe_printed(trial);
}

tb_status markov_judge_property(const tb_trial *trial, tb_verdict *verdict) {
    const tb_array *known = tb_arrays_find(trial->truth, "ends");
    const size_t count = (size_t)tb_array_length(known);
    double *ends = memcpy(tb_resize(NULL, count, sizeof *ends), known->data, count * sizeof *ends);
    const tb_status status = judge(trial, ends, verdict);
    free(ends);
    return status;
}
