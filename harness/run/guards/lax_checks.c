// A check that could not have failed confirms nothing.
#include <math.h>

#include "harness/plugins/load.h"
#include "harness/run/guards/guards.h"

static bool has_finite_tolerance(const tb_verdict *verdict) {
    for (int i = 0; i < verdict->count; i++)
        if (isfinite(verdict->checks[i].tolerance))
            return true;
    return false;
}

// Looks only at the arrays that are named like the output's, or at all if there are none.
static bool is_all_zeros(const tb_arrays *arrays, const tb_arrays *output) {
    bool shares_names = false;
    for (int i = 0; i < arrays->count; i++)
        shares_names |= tb_arrays_find(output, arrays->items[i].name) != NULL;
    for (const tb_array *array = arrays->items; array < arrays->items + arrays->count; array++) {
        if (shares_names && !tb_arrays_find(output, array->name))
            continue;
        for (int64_t i = 0, length = tb_array_length(array); i < length; i++)
            if (tb_value_at(array, i) != 0)
                return false;
    }
    return arrays->count > 0;
}

bool run_would_pass(const run_instance *instance, const tb_arrays *output, const tb_arrays *truth,
                    double tolerance) {
    run_instance other = *instance;
    other.output = *output;
    other.answer = tb_copy_values(instance->answer);
    tb_verdict verdict;
    bool fits = output->count == instance->output.count;
    for (int i = 0; i < output->count && fits; i++)
        fits = tb_same_shape(&output->items[i], &instance->output.items[i]);
    return fits && run_instance_judge(&other, truth, tolerance, &verdict) == TB_OK &&
           tb_verdict_passes(&verdict);
}

static tb_status judge_zeros(const run_instance *instance, const tb_arrays *truth, double tolerance,
                             bool *pass) {
    tb_arrays zeros = {0};
    tb_status status = TB_OK;
    for (int i = 0; i < instance->output.count && status == TB_OK; i++)
        status = tb_arrays_add(&zeros, instance->output.items[i], NULL);
    *pass = status == TB_OK && run_would_pass(instance, &zeros, truth, tolerance);
    tb_arrays_release(&zeros);
    return status;
}

// A built-in judge knows when its own checks are empty, and says so.
tb_status run_guard_checks(const run_instance *instance, const tb_arrays *truth, double tolerance,
                           tb_verdict *verdict) {
    bool zeros_pass = false;
    if (plugins_have_benchmark(instance->subject.benchmark) &&
        !is_all_zeros(truth, &instance->output) &&
        !is_all_zeros(&instance->output, &instance->output))
        TB_TRY(judge_zeros(instance, truth, tolerance, &zeros_pass));
    if (!has_finite_tolerance(verdict))
        tb_unconfirmed(verdict, "every tolerance is infinite, so no check could have failed");
    else if (zeros_pass)
        tb_unconfirmed(verdict,
                       "an output of nothing but zeros passes the checks too; usually the "
                       "tolerance is far too wide, or the judge does not look at the output");
    return TB_OK;
}
