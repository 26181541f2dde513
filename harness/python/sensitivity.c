#include "harness/python/sensitivity.h"

#include <math.h>
#include <string.h>

#include "core/base/map.h"

static bool is_input(const tb_array *array) {
    return !strchr(array->name, '.');
}

// Whole numbers are masks, labels or counts, which no format has rounded.
static bool can_move(const tb_array *array) {
    if (!is_input(array) || array->type != TB_FLOAT64)
        return false;
    const double *values = array->data;
    for (int64_t i = 0, length = tb_array_length(array); i < length; i++)
        if (isfinite(values[i]) && (values[i] != floor(values[i]) || fabs(values[i]) > 0x1p31))
            return true;
    return false;
}

double python_size_of_inputs(const python_subject *s) {
    double size = 0;
    for (const tb_array *a = s->problem->items; a < s->problem->items + s->problem->count; a++)
        if (can_move(a))
            size = fmax(size, tb_spread_of(s->problem, a->name).rms);
    return size;
}

// How a trial changes the inputs. Each number moves by about `step` of itself, up or down; or if
// there is a `share`, only that share of them do, and zeros too.
typedef struct {
    uint64_t seed;
    double step, share;
} disturbance;

static void disturb(const tb_array *array, double rms, disturbance by, double *moved) {
    const double *values = array->data;
    const int64_t length = tb_array_length(array);
#pragma omp parallel for schedule(static) if (length > 100000)
    for (int64_t i = 0; i < length; i++) {
        const uint64_t bits = tb_scramble(by.seed + (uint64_t)i);
        const double uniform = 0x1p-53 * (double)(bits >> 11);
        if (by.share == 0)
            moved[i] = values[i] * (1 + (bits & 1 ? by.step : -by.step) * (0.5 + uniform));
        else
            moved[i] =
                values[i] +
                (uniform < by.share && isfinite(values[i]) ? by.step * (fabs(values[i]) + rms) : 0);
    }
}

static tb_status check_shapes(const python_subject *s, const tb_arrays *outputs) {
    for (int k = 0; k < s->output_count; k++)
        if (k >= outputs->count || !tb_same_shape(&s->outputs[k], &outputs->items[k]))
            return TB_FAIL(TB_SYSTEM_ERROR, "the shape of '%s' changed", s->outputs[k].name);
    return TB_OK;
}

// Release the outputs whatever this returns.
static tb_status ask_disturbed(const python_subject *s, disturbance by, tb_arrays *outputs) {
    tb_arrays moved = *s->problem;
    moved.pool = (tb_pool){0};
    tb_status status = TB_OK;
    for (int i = 0; i < moved.count && status == TB_OK; i++) {
        const tb_array *array = &s->problem->items[i];
        if (!can_move(array))
            continue;
        by.seed = tb_scramble(by.seed + 1);
        status =
            tb_pool_take(&moved.pool, tb_array_length(array), sizeof(double), &moved.items[i].data);
        if (status == TB_OK)
            disturb(array, by.share > 0 ? tb_spread_of(s->problem, array->name).rms : 0, by,
                    moved.items[i].data);
    }
    if (status == TB_OK)
        status = s->oracle(&moved, outputs);
    if (status == TB_OK)
        status = check_shapes(s, outputs);
    tb_pool_release(&moved.pool);
    return status == TB_OK
               ? TB_OK
               : TB_FAIL(status,
                         "%s, when the inputs were moved a little to find the tolerance; "
                         "a benchmark like this must state its own",
                         tb_reason());
}

// An input that has moved out of the oracle's domain says nothing.
static void add_movement(const tb_array *output, const double *moved, double weight,
                         double *total) {
    const double *expected = output->data;
    const int64_t length = tb_array_length(output);
#pragma omp parallel for schedule(static) if (length > 100000)
    for (int64_t i = 0; i < length; i++)
        if (isfinite(moved[i] - expected[i]))
            total[i] = hypot(total[i], weight * (moved[i] - expected[i]));
}

// Few elements say little about each other, and so get more trials. A rounding of a double is too
// small a step to be taken in doubles, so a larger one is scaled down.
tb_status python_measure_movements(const python_subject *s, double rounding,
                                   double *const movements[]) {
    int64_t fewest = INT64_MAX;
    for (int k = 0; k < s->output_count; k++)
        if (movements[k] && tb_array_length(&s->outputs[k]) < fewest)
            fewest = tb_array_length(&s->outputs[k]);
    const int trials = fewest < 64 ? 12 : 4;
    const double step = fmax(rounding, 0x1p-36);
    tb_status status = TB_OK;
    for (int trial = 0; trial < trials && status == TB_OK; trial++) {
        tb_arrays outputs = {0};
        status = ask_disturbed(
            s, (disturbance){tb_scramble(s->seed) + 2 * (uint64_t)trial, step, 0}, &outputs);
        for (int k = 0; k < s->output_count && status == TB_OK; k++)
            if (movements[k])
                add_movement(&s->outputs[k], outputs.items[k].data, rounding / step / sqrt(trials),
                             movements[k]);
        tb_arrays_release(&outputs);
    }
    return status;
}

// What the shapes allow: the inputs that there are for each output, or for one that can be moved
// also its greatest extent.
static double longest_by_shape(const python_subject *s, const tb_array *output, bool movable) {
    double longest = 1;
    for (const tb_array *a = s->problem->items; a < s->problem->items + s->problem->count; a++) {
        if (!is_input(a) || can_move(a) != movable)
            continue;
        longest = fmax(longest, (double)tb_array_length(a) / (double)tb_array_length(output));
        for (int i = 0; i < tb_array_rank(a) && movable; i++)
            longest = fmax(longest, (double)a->shape[i]);
    }
    return longest;
}

static double share_that_differs(const tb_array *output, const double *moved) {
    const int64_t length = tb_array_length(output);
    int64_t count = 0;
    for (int64_t i = 0; i < length; i++)
        count += moved[i] != ((const double *)output->data)[i];
    return (double)count / (double)length;
}

// If a share f of the inputs move, an element that depends on n of them stays with chance e^(-nf).
// Where most elements move, the longest sums may be far longer than the usual ones.
tb_status python_measure_sums(const python_subject *s, double lengths[]) {
    double longest = 1;
    for (int k = 0; k < s->output_count; k++) {
        lengths[k] = longest_by_shape(s, &s->outputs[k], true);
        longest = fmax(longest, lengths[k]);
    }
    const disturbance by = {~s->seed, 0x1p-20, 32 / longest};
    tb_arrays outputs = {0};
    const tb_status status = by.share < 0.5 ? ask_disturbed(s, by, &outputs) : TB_OK;
    for (int k = 0; k < s->output_count && status == TB_OK; k++) {
        const tb_array *output = &s->outputs[k];
        const bool measured = outputs.count > 0 && output->type == TB_FLOAT64;
        const double moved = measured ? share_that_differs(output, outputs.items[k].data) : 1;
        if (moved < 0.5)
            lengths[k] = fmin(lengths[k], -log1p(-moved) / by.share);
        lengths[k] = fmax(lengths[k], longest_by_shape(s, output, false));
    }
    tb_arrays_release(&outputs);
    return status;
}
