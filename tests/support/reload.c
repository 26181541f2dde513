#include "tests/support/reload.h"

#include "core/base/json.h"
#include "tests/support/device.h"
#include "tests/support/scratch.h"

static tb_value parsed(const char *text) {
    tb_value value;
    assert_ok(tb_parse_json(text, strlen(text), &value));
    return value;
}

static tb_values *axes_for(const tb_benchmark *benchmark, const tb_implementation *implementation,
                           const char *given) {
    tb_values *axes = parsed(given).named;
    tb_set_text(axes, "impl", implementation->name);
    tb_set_integer(axes, "seed", 1);
    for (const tb_axis *const *list = benchmark->axes; *list; list++) {
        const tb_axis *axis = *list;
        if (!axis->fallback || tb_has(axes, axis->name) || (axis->applies && !axis->applies(axes)))
            continue;
        if (axis->kind == TB_INTEGERS || axis->kind == TB_REALS)
            tb_put(axes, axis->name, parsed(axis->fallback));
        else
            tb_set_text(axes, axis->name, axis->fallback);
    }
    assert_ok(benchmark->resolve(axes, implementation->device));
    return axes;
}

static const tb_arrays *varied_problem(const tb_benchmark *benchmark, const tb_values *axes,
                                       const tb_arrays *problem, uint64_t seed) {
    tb_arrays *varied = scratch_arrays();
    assert_ok(benchmark->vary(axes, problem, seed, varied));
    for (const tb_array *array = problem->items; array < problem->items + problem->count; array++) {
        const tb_array *other = tb_arrays_find(varied, array->name);
        if (other)
            cr_assert_arr_eq(other->shape, array->shape, sizeof array->shape);
        else
            varied->items[varied->count++] = *array;
    }
    cr_assert_eq(varied->count, problem->count);
    return varied;
}

static tb_trial run_once(const tb_benchmark *benchmark, const tb_implementation *implementation,
                         const tb_context *context, void *state, const tb_values *axes,
                         const tb_arrays *problem) {
    tb_arrays *truth = scratch_arrays(), *output = scratch_arrays();
    const tb_trial trial = {axes, problem, truth, output, tb_new_values()};
    assert_ok(benchmark->truth(axes, problem, 10, truth));
    assert_ok(benchmark->shape_output(axes, problem, output));
    if (implementation->poison)
        assert_ok(implementation->poison(context, state));
    assert_ok(implementation->run(context, state));
    assert_ok(implementation->fetch(context, state, output, trial.answer));
    return trial;
}

static bool passes(const tb_benchmark *benchmark, const tb_trial *trial) {
    tb_verdict verdict = {0};
    assert_ok(benchmark->judge(trial, &verdict));
    return tb_verdict_passes(&verdict) && !*verdict.unconfirmed;
}

static void reload_one(const tb_benchmark *benchmark, const tb_implementation *implementation,
                       const tb_context *context, const tb_values *axes, const char *stale) {
    tb_arrays *problem = scratch_arrays();
    void *state = scratch_take(1, implementation->state_bytes);
    const char *shown = tb_json(tb_named_value(tb_copy_values(axes)), TB_JSON_LINE);
    assert_ok(benchmark->build(axes, problem));
    assert_ok(implementation->setup(context, state, axes, problem));
    const tb_trial first = run_once(benchmark, implementation, context, state, axes, problem);
    const size_t bytes = context->device->bytes;
    cr_assert(passes(benchmark, &first), "%s", shown);
    for (uint64_t seed = 7; seed < 9; seed++) {
        const tb_arrays *varied = varied_problem(benchmark, axes, problem, seed);
        assert_ok(implementation->load(context, state, axes, varied));
        const tb_trial trial = run_once(benchmark, implementation, context, state, axes, varied);
        cr_assert(passes(benchmark, &trial), "%s", shown);
        cr_assert_eq(context->device->bytes, bytes, "%s", shown);
        const tb_array *array = tb_arrays_find(trial.output, stale);
        memcpy(array->data, tb_arrays_data(first.output, stale),
               (size_t)tb_array_length(array) * tb_type_bytes(array->type));
        cr_assert_not(passes(benchmark, &trial), "a stale %s passes: %s", stale, shown);
    }
    if (implementation->teardown)
        implementation->teardown(state);
}

void test_reload(const tb_benchmark *benchmark, const char *name, const char *given,
                 const char *stale) {
    for (const tb_implementation *const *list = benchmark->implementations; *list; list++) {
        const tb_implementation *implementation = *list;
        const tb_values *axes = axes_for(benchmark, implementation, given);
        test_device device;
        test_device_open(&device, name);
        if ((implementation->device == TB_GPU) == device.is_gpu &&
            implementation->supports(axes) == TB_OK)
            reload_one(benchmark, implementation, &device.context, axes, stale);
        test_device_close(&device);
    }
}
