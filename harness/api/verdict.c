#include "harness/api/verdict.h"

#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "core/base/random.h"

void tb_verdict_add(tb_verdict *verdict, tb_check check) {
    assert(verdict->count < TB_MAX_CHECKS);
    verdict->checks[verdict->count++] = check;
}

void tb_unconfirmed(tb_verdict *verdict, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(verdict->unconfirmed, sizeof verdict->unconfirmed, format, arguments);
    va_end(arguments);
}

double tb_distance(double got, double expected) {
    return got == expected ? 0 : fabs(got - expected);
}

typedef struct {
    const tb_array *output, *truth;
    const int64_t *rows; // NULL unless the truth is a sample.
    int64_t row_length;
    double scale; // A power of two, by which numbers are multiplied before they are squared.
} pairing;

typedef struct {
    double error_squares, truth_squares;
    double worst; // NaN outranks every number.
    int64_t worst_entry;
} differences;

double tb_value_at(const tb_array *array, int64_t i) {
    switch (array->type) {
    case TB_INT64:
        return (double)((const int64_t *)array->data)[i];
    case TB_INT32:
        return ((const int32_t *)array->data)[i];
    case TB_UINT8:
        return ((const uint8_t *)array->data)[i];
    default:
        return ((const double *)array->data)[i];
    }
}

static int64_t output_entry(const pairing *pairs, int64_t i) {
    return pairs->rows
               ? pairs->rows[i / pairs->row_length] * pairs->row_length + i % pairs->row_length
               : i;
}

// Integers of 64 bits may differ by less than their doubles can.
static double distance_at(const pairing *pairs, int64_t i) {
    const int64_t entry = output_entry(pairs, i);
    if (pairs->output->type != TB_INT64 || pairs->truth->type != TB_INT64)
        return tb_distance(tb_value_at(pairs->output, entry), tb_value_at(pairs->truth, i));
    const int64_t got = ((const int64_t *)pairs->output->data)[entry],
                  expected = ((const int64_t *)pairs->truth->data)[i];
    return (double)(got > expected ? (uint64_t)got - (uint64_t)expected
                                   : (uint64_t)expected - (uint64_t)got);
}

static void note_worst(differences *found, double distance, int64_t entry) {
    if (!(distance <= found->worst) && !isnan(found->worst)) {
        found->worst = distance;
        found->worst_entry = entry;
    }
}

static differences differences_in(const pairing *pairs, int64_t first, int64_t end) {
    differences found = {0};
    for (int64_t i = first; i < end; i++) {
        const double expected = tb_value_at(pairs->truth, i),
                     distance = pairs->scale * distance_at(pairs, i),
                     size = isinf(expected) ? 0 : pairs->scale * expected;
        found.error_squares += distance * distance;
        found.truth_squares += size * size;
        note_worst(&found, distance, i);
    }
    return found;
}

// In a fixed number of parts, so that the sums do not depend on the thread count.
static differences find_differences(const pairing *pairs, int64_t length) {
    enum { PARTS = 256 };
    differences parts[PARTS], total = {0};
#pragma omp parallel for schedule(static) if (length > 100000)
    for (int part = 0; part < PARTS; part++)
        parts[part] = differences_in(pairs, length * part / PARTS, length * (part + 1) / PARTS);
    for (int part = 0; part < PARTS; part++) {
        total.error_squares += parts[part].error_squares;
        total.truth_squares += parts[part].truth_squares;
        note_worst(&total, parts[part].worst, parts[part].worst_entry);
    }
    return total;
}

double tb_scale_for_squares(const tb_array *array) {
    double largest = 0;
    for (int64_t i = 0, length = tb_array_length(array); i < length; i++)
        if (isfinite(tb_value_at(array, i)))
            largest = fmax(largest, fabs(tb_value_at(array, i)));
    return largest > 0 ? ldexp(1, -ilogb(fmax(largest, DBL_MIN))) : 1;
}

static bool squares_are_safe(double sum) {
    return sum > 0x1p-700 && sum < 0x1p700;
}

tb_words tb_describe_entry(const tb_array *array, int64_t entry) {
    tb_words place = tb_show("%s[", array->name);
    const char *names = array->indices ? array->indices : "";
    int64_t stride = tb_array_length(array);
    for (int i = 0; i < tb_array_rank(array); i++) {
        const int name_length = (int)strcspn(names, ",");
        stride /= array->shape[i];
        place = tb_show("%s%s%.*s%s%" PRId64, place.text, i ? ", " : "", name_length, names,
                        name_length ? " " : "", entry / stride % array->shape[i]);
        names += name_length + (names[name_length] == ',');
    }
    return tb_show("%s]", place.text);
}

static void check_for_nans(tb_verdict *verdict, const tb_array *array) {
    const int64_t length = tb_array_length(array);
    int64_t first = length;
#pragma omp parallel for schedule(static) reduction(min : first)
    for (int64_t i = 0; i < length; i++)
        if (isnan(tb_value_at(array, i)) && i < first)
            first = i;
    if (first < length)
        tb_verdict_add(verdict, (tb_check){.name = tb_show("%s, outside the sample", array->name),
                                           .error = NAN,
                                           .where = tb_describe_entry(array, first),
                                           .got = NAN,
                                           .expected = NAN});
}

void tb_compare(tb_verdict *verdict, const tb_arrays *output, const tb_arrays *truth,
                const char *name, tb_tolerance tolerance) {
    const tb_array *got = tb_arrays_find(output, name), *expected = tb_arrays_find(truth, name);
    const tb_array *rows = tb_arrays_find(truth, tb_show("%s.rows", name).text);
    assert(got && expected && (rows || tb_array_length(got) == tb_array_length(expected)));
    const int64_t length = tb_array_length(expected);
    pairing pairs = {got, expected, rows ? rows->data : NULL,
                     rows ? length / tb_array_length(rows) : length, 1};
    differences found = find_differences(&pairs, length);
    if (!squares_are_safe(found.truth_squares)) {
        pairs.scale = tb_scale_for_squares(expected);
        found = find_differences(&pairs, length);
    }
    const double rms = found.truth_squares > 0 ? sqrt(found.truth_squares / (double)length) : 1;
    const int64_t worst = output_entry(&pairs, found.worst_entry);

    tb_check check = {.name = tb_show("%s, norm-wise", name),
                      .error = sqrt(found.error_squares / (double)length) / rms,
                      .tolerance = tolerance.norm,
                      .is_norm = true,
                      .where = tb_describe_entry(got, worst),
                      .got = tb_value_at(got, worst),
                      .expected = tb_value_at(expected, found.worst_entry)};
    tb_verdict_add(verdict, check);
    check.name = tb_show("%s, worst element", name);
    check.error = found.worst / rms;
    check.tolerance = tolerance.worst;
    check.is_norm = false;
    tb_verdict_add(verdict, check);
    if (rows) {
        verdict->checked_against = "oracle (sample)";
        check_for_nans(verdict, got);
    }
}

static double scaled_squares(const double *values, int64_t length, double scale, double *largest) {
    double squares = 0, greatest = 0;
#pragma omp parallel for reduction(+ : squares) reduction(max : greatest) if (length > 1000000)
    for (int64_t i = 0; i < length; i++)
        if (isfinite(values[i])) {
            squares += (scale * values[i]) * (scale * values[i]);
            greatest = fabs(values[i]) > greatest ? fabs(values[i]) : greatest;
        }
    *largest = greatest;
    return squares;
}

tb_spread tb_spread_of(const tb_arrays *arrays, const char *name) {
    const tb_array *array = tb_arrays_find(arrays, name);
    const int64_t length = tb_array_length(array);
    double largest = 0, scale = 1, squares = scaled_squares(array->data, length, scale, &largest);
    if (!squares_are_safe(squares)) {
        scale = tb_scale_for_squares(array);
        squares = scaled_squares(array->data, length, scale, &largest);
    }
    return (tb_spread){sqrt(squares / (double)length) / scale, largest};
}

void tb_compare_absolutely(tb_verdict *verdict, const tb_arrays *output, const tb_arrays *truth,
                           const char *name, tb_tolerance tolerance) {
    const double rms = tb_spread_of(truth, name).rms, unit = rms > 0 ? rms : 1;
    tb_compare(verdict, output, truth, name,
               (tb_tolerance){tolerance.norm / unit, tolerance.worst / unit});
}

tb_status tb_add_sample(tb_arrays *truth, const char *name, uint64_t seed, int64_t rows,
                        int64_t count, int64_t **sample) {
    tb_array array = {.type = TB_INT64, .shape = {count}};
    snprintf(array.name, sizeof array.name, "%s.rows", name);
    TB_TRY(tb_arrays_add(truth, array, sample));
    tb_random random = tb_random_stream(seed, UINT32_MAX, 0);
    for (int64_t i = 0; i < count; i++) {
        const double place = ((double)i + tb_random_uniform(&random)) / (double)count;
        (*sample)[i] = (int64_t)(place * (double)rows) % rows;
    }
    return TB_OK;
}

double tb_share_of_tolerance(const tb_check *check) {
    return check->error == 0                        ? 0
           : isnan(check->error / check->tolerance) ? INFINITY
                                                    : check->error / check->tolerance;
}

const tb_check *tb_verdict_closest(const tb_verdict *verdict) {
    const tb_check *closest = NULL;
    for (int i = 0; i < verdict->count; i++)
        if (!closest || tb_share_of_tolerance(&verdict->checks[i]) > tb_share_of_tolerance(closest))
            closest = &verdict->checks[i];
    return closest;
}

// The sign of a NaN means nothing, and differs between processors.
void tb_explain_failure(const tb_verdict *verdict) {
    const tb_check *check = tb_verdict_closest(verdict);
    tb_set_reason("%s: the error %.3g is over the tolerance %.3g%s%s", check->name.text,
                  fabs(check->error), check->tolerance, check->advice ? "; " : "",
                  check->advice ? check->advice : "");
}

bool tb_verdict_passes(const tb_verdict *verdict) {
    for (int i = 0; i < verdict->count; i++)
        if (!(verdict->checks[i].error <= verdict->checks[i].tolerance))
            return false;
    return verdict->count > 0;
}
