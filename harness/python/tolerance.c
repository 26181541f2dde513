// Beside each real output NAME, a truth has NAME.limit: the error that each element may typically
// have. "twinbench.norms" has each output's norm-wise tolerance.
#include "harness/python/tolerance.h"

#include <math.h>
#include <stdio.h>

#include "harness/python/format.h"
#include "harness/python/sensitivity.h"

// An element's limit is this many times what one rounding of its inputs and itself would cause,
static const double roundings = 4;
// and the worst element may be this many times over its limit, or over the typical one.
static const double outliers = 4;

static const char norms_name[] = "twinbench.norms";

static tb_words limit_name(const tb_array *output) {
    return tb_show("%s.limit", output->name);
}

static double size_of(const tb_arrays *truth, const tb_array *output) {
    const double rms = tb_spread_of(truth, output->name).rms;
    return rms > 0 ? rms : 1;
}

static tb_status refuse_nans(const tb_array *output) {
    for (int64_t i = 0, length = tb_array_length(output); i < length; i++)
        if (isnan(((const double *)output->data)[i]))
            return TB_FAIL(TB_SYSTEM_ERROR,
                           "the oracle gives NaN for %s, so nothing can be checked",
                           tb_describe_entry(output, i).text);
    return TB_OK;
}

static tb_status add_limits(tb_arrays *truth, const tb_array *output, double **limits) {
    if (output->type != TB_FLOAT64)
        return TB_OK;
    TB_TRY(refuse_nans(output));
    tb_array array = *output;
    snprintf(array.name, sizeof array.name, "%.31s", limit_name(output).text);
    return tb_arrays_add(truth, array, limits);
}

// Turns movements into limits. Sums are taken in single precision at least, and in any order the
// error of one of n terms grows no faster than the root of n.
static void derive_limits(tb_precision precision, const tb_array *output, double sum_length,
                          double least_size, double *limits) {
    const double *expected = output->data, rounding = python_typical_rounding(precision),
                 smallest = fmax(least_size, python_format_of(precision).smallest_normal),
                 sum_rounding = python_typical_rounding(tb_arithmetic_precision(precision)),
                 multiple = roundings * (1 + sqrt(sum_length) * sum_rounding / rounding);
    const int64_t length = tb_array_length(output);
#pragma omp parallel for schedule(static) if (length > 100000)
    for (int64_t i = 0; i < length; i++)
        if (isfinite(expected[i]))
            limits[i] = multiple * hypot(limits[i], rounding * fmax(fabs(expected[i]), smallest));
}

// The norm of the errors strays the more, the fewer elements make it up.
static double norm_limit(const tb_arrays *truth, const tb_array *output, const double *limits) {
    const tb_spread spread = tb_spread_of(truth, limit_name(output).text);
    double squares = 0, fourths = 0;
    for (int64_t i = 0, length = tb_array_length(output); i < length && spread.largest > 0; i++) {
        const double square = (limits[i] / spread.largest) * (limits[i] / spread.largest);
        squares += square;
        fourths += square * square;
    }
    return squares > 0 ? spread.rms * (1 + 2 * sqrt(fourths) / squares) / size_of(truth, output)
                       : 0;
}

static tb_status derive(const python_subject *subject, tb_precision precision, tb_arrays *truth,
                        double *const limits[], double *norms) {
    double sum_lengths[TB_MAX_ARRAYS];
    TB_TRY(python_measure_movements(subject, python_typical_rounding(precision), limits));
    TB_TRY(python_measure_sums(subject, sum_lengths));
    for (int k = 0; k < subject->output_count; k++)
        if (limits[k]) {
            // A result of zeros, as when a number's own mean is taken from it, has no size to go
            // by.
            const bool is_zero = tb_spread_of(truth, subject->outputs[k].name).largest == 0;
            derive_limits(precision, &subject->outputs[k], sum_lengths[k],
                          is_zero ? python_size_of_inputs(subject) : 0, limits[k]);
            norms[k] = norm_limit(truth, &subject->outputs[k], limits[k]);
        }
    return TB_OK;
}

static void state_limits(const tb_arrays *truth, const tb_array *output, double stated,
                         double *limits) {
    const double *expected = output->data, size = size_of(truth, output);
    for (int64_t i = 0, length = tb_array_length(output); i < length; i++)
        limits[i] = isfinite(expected[i]) ? stated * fmax(fabs(expected[i]), size) : 0;
}

tb_status python_find_truth(python_oracle *oracle, const tb_values *axes, const tb_arrays *problem,
                            double stated, tb_arrays *truth) {
    TB_TRY(oracle(problem, truth));
    const python_subject subject = {oracle, problem, truth->items, truth->count,
                                    (uint64_t)tb_integer(axes, "seed")};
    double *limits[TB_MAX_ARRAYS] = {0}, *norms = NULL;
    for (int k = 0; k < subject.output_count; k++)
        TB_TRY(add_limits(truth, &truth->items[k], &limits[k]));
    const bool has_reals = truth->count > subject.output_count;
    tb_array array = {.shape = {subject.output_count}};
    snprintf(array.name, sizeof array.name, "%s", norms_name);
    TB_TRY(tb_arrays_add(truth, array, &norms));
    if (isnan(stated))
        return has_reals ? derive(&subject, tb_precision_of(axes), truth, limits, norms) : TB_OK;
    for (int k = 0; k < subject.output_count; k++)
        if (limits[k]) {
            state_limits(truth, &truth->items[k], stated, limits[k]);
            norms[k] = stated;
        }
    return TB_OK;
}

// Makes the check that of the element which is furthest over its own limit.
static void find_worst_element(const tb_trial *trial, const tb_array *output, tb_check *check) {
    const tb_words name = limit_name(output);
    const double *got = output->data, *expected = tb_arrays_data(trial->truth, output->name),
                 *limits = tb_arrays_data(trial->truth, name.text),
                 typical = tb_spread_of(trial->truth, name.text).rms,
                 size = size_of(trial->truth, output);
    double worst_share = -1;
    int64_t worst = 0;
    for (int64_t i = 0, length = tb_array_length(output); i < length; i++) {
        const double distance = tb_distance(got[i], expected[i]),
                     share = isnan(distance) ? INFINITY : distance / fmax(limits[i], typical);
        if (share > worst_share) {
            worst_share = share;
            worst = i;
        }
    }
    check->error = tb_distance(got[worst], expected[worst]) / size;
    check->tolerance = outliers * fmax(limits[worst], typical) / size;
    check->where = tb_describe_entry(output, worst);
    check->got = got[worst];
    check->expected = expected[worst];
}

tb_status python_judge(const tb_trial *trial, tb_verdict *verdict) {
    const double *norms = tb_arrays_data(trial->truth, norms_name);
    for (int k = 0; k < trial->output->count; k++) {
        const tb_array *output = &trial->output->items[k];
        tb_compare(verdict, trial->output, trial->truth, output->name, (tb_tolerance){norms[k], 0});
        tb_check *norm = &verdict->checks[verdict->count - 2], *worst = norm + 1;
        if (output->type == TB_FLOAT64)
            find_worst_element(trial, output, worst);
        if (isnan(norm->error))
            norm->advice = "usually it overflows, reads outside an input, leaves part of its "
                           "result unwritten, or returns one that it has kept";
    }
    return TB_OK;
}
