// Beside each real output NAME, a truth has NAME.limit: the error that each element may typically
// have. "twinbench.norms" has each output's `overall`.
#include "harness/python/tolerance.h"

#include <math.h>
#include <stdio.h>

#include "harness/python/format.h"
#include "harness/python/sensitivity.h"

// An element's limit is this many times what one rounding of its inputs and itself would cause,
static const double roundings = 4;
// and the worst element may be this many times over its limit, or over the typical one.
static const double outliers = 4;

typedef struct {
    double norm;        // The norm-wise tolerance.
    double least_limit; // That of any element, whatever its own is.
} overall;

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

// Sums are taken in single precision at least, and in any order the error of one of n terms grows
// as the root of n.
static double multiple_for(tb_precision precision, double sum_length) {
    return roundings *
           (1 + sqrt(sum_length) * python_typical_rounding(tb_arithmetic_precision(precision)) /
                    python_typical_rounding(precision));
}

// Turns movements into limits.
static void derive_limits(tb_precision precision, const tb_array *output, double multiple,
                          double least_size, double *limits) {
    const double *expected = output->data, rounding = python_typical_rounding(precision),
                 smallest = fmax(least_size, python_format_of(precision).smallest_normal);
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

// A small element may be a difference of numbers as large as the inputs, or as most other elements.
// Where a few elements are vastly larger than those, they do not count.
static double least_limit(const tb_arrays *truth, const tb_array *output, const double *limits,
                          double of_inputs) {
    const double *expected = output->data;
    double exponents = 0, count = 0;
    for (int64_t i = 0, length = tb_array_length(output); i < length; i++)
        if (expected[i] != 0 && limits[i] > 0) {
            exponents += logb(limits[i]);
            count++;
        }
    const double usual = count > 0 ? exp2(exponents / count) : 0;
    return fmin(tb_spread_of(truth, limit_name(output).text).rms, fmax(32 * usual, of_inputs));
}

// A result of zeros, as when a number's own mean is taken from it, has no size but the inputs'.
static tb_status derive(const python_subject *subject, tb_precision precision, tb_arrays *truth,
                        double *const limits[], overall *all) {
    const double rounding = python_typical_rounding(precision),
                 input_size = python_size_of_inputs(subject);
    double sum_lengths[TB_MAX_ARRAYS];
    TB_TRY(python_measure_movements(subject, rounding, limits));
    TB_TRY(python_measure_sums(subject, sum_lengths));
    for (int k = 0; k < subject->output_count; k++) {
        const tb_array *output = &subject->outputs[k];
        if (!limits[k])
            continue;
        const double multiple = multiple_for(precision, sum_lengths[k]);
        const bool is_zero = tb_spread_of(truth, output->name).largest == 0;
        derive_limits(precision, output, multiple, is_zero ? input_size : 0, limits[k]);
        all[k] = (overall){norm_limit(truth, output, limits[k]),
                           least_limit(truth, output, limits[k], multiple * rounding * input_size)};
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
    double *limits[TB_MAX_ARRAYS] = {0};
    overall *all = NULL;
    for (int k = 0; k < subject.output_count; k++)
        TB_TRY(add_limits(truth, &truth->items[k], &limits[k]));
    const bool has_reals = truth->count > subject.output_count;
    tb_array array = {.shape = {subject.output_count, 2}};
    snprintf(array.name, sizeof array.name, "%s", norms_name);
    TB_TRY(tb_arrays_add(truth, array, &all));
    if (isnan(stated))
        return has_reals ? derive(&subject, tb_precision_of(axes), truth, limits, all) : TB_OK;
    for (int k = 0; k < subject.output_count; k++) {
        all[k].norm = stated;
        if (limits[k])
            state_limits(truth, &truth->items[k], stated, limits[k]);
    }
    return TB_OK;
}

// Makes the check that of the element which is furthest over its own limit.
static void find_worst_element(const tb_trial *trial, const tb_array *output, double least,
                               tb_check *check) {
    const tb_words name = limit_name(output);
    const double *got = output->data, *expected = tb_arrays_data(trial->truth, output->name),
                 *limits = tb_arrays_data(trial->truth, name.text),
                 size = size_of(trial->truth, output);
    double worst_share = -1;
    int64_t worst = 0;
    for (int64_t i = 0, length = tb_array_length(output); i < length; i++) {
        const double distance = tb_distance(got[i], expected[i]),
                     share = isnan(distance) ? INFINITY : distance / fmax(limits[i], least);
        if (share > worst_share) {
            worst_share = share;
            worst = i;
        }
    }
    check->error = tb_distance(got[worst], expected[worst]) / size;
    check->tolerance = outliers * fmax(limits[worst], least) / size;
    check->where = tb_describe_entry(output, worst);
    check->got = got[worst];
    check->expected = expected[worst];
}

tb_status python_judge(const tb_trial *trial, tb_verdict *verdict) {
    const overall *all = tb_arrays_data(trial->truth, norms_name);
    for (int k = 0; k < trial->output->count; k++) {
        const tb_array *output = &trial->output->items[k];
        tb_compare(verdict, trial->output, trial->truth, output->name,
                   (tb_tolerance){all[k].norm, all[k].norm > 0 ? INFINITY : 0});
        tb_check *norm = &verdict->checks[verdict->count - 2], *worst = norm + 1;
        if (output->type == TB_FLOAT64)
            find_worst_element(trial, output, all[k].least_limit, worst);
        else if (all[k].norm == 0)
            norm->advice = "integers must be equal; if rounding decides them, as at a tie or the "
                           "edge of a bin, state a tolerance";
        if (isnan(norm->error))
            norm->advice = "usually it overflows, reads outside an input, leaves part of its "
                           "result unwritten, or returns one that it has kept";
    }
    return TB_OK;
}
