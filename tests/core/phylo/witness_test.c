// New lengths from a benchmark's `vary`, into an implementation's `load`, and before the judge.
#include "core/base/value.h"
#include "harness/suites/suites.h"
#include "tests/support/phylo_evaluation.h"

TestSuite(phylo_witness, .init = scratch_enter, .fini = scratch_leave);

// The arrays that `vary` leaves out are the original's.
static const tb_arrays *varied_from(const tb_benchmark *benchmark, const tb_arrays *problem,
                                    uint64_t seed) {
    tb_arrays *varied = scratch_arrays();
    assert_ok(benchmark->vary(NULL, problem, seed, varied));
    for (int i = 0; i < problem->count; i++)
        if (!tb_arrays_find(varied, problem->items[i].name))
            varied->items[varied->count++] = problem->items[i];
    return varied;
}

static bool passes(const tb_benchmark *benchmark, const tb_values *axes, const tb_arrays *problem,
                   const tb_arrays *output) {
    tb_arrays *truth = scratch_arrays();
    tb_verdict verdict = {0};
    tb_values *answer = tb_new_values();
    assert_ok(benchmark->truth(axes, problem, 10, truth));
    assert_ok(benchmark->judge(&(tb_trial){axes, problem, truth, output, answer}, &verdict));
    cr_assert_str_empty(verdict.unconfirmed);
    return tb_verdict_passes(&verdict);
}

static const tb_implementation *implementation_named(const tb_benchmark *benchmark,
                                                     const char *name) {
    const tb_implementation *const *found = benchmark->implementations;
    while (strcmp((*found)->name, name) != 0)
        found++;
    return *found;
}

static void try_witness(const char *name, const tb_benchmark *benchmark, const tb_values *axes,
                        const tb_arrays *problem) {
    test_device device;
    test_device_open(&device, name);
    const tb_implementation *subject =
        implementation_named(benchmark, device.is_gpu || device.is_oracle ? name : "cpu");
    const tb_context *context = &device.context;
    void *state = scratch_take(1, subject->state_bytes);
    tb_arrays *output = scratch_arrays();
    tb_values *answer = tb_new_values();
    assert_ok(benchmark->shape_output(axes, problem, output));
    assert_ok(subject->setup(context, state, axes, problem));
    const size_t bytes = context->device->bytes;
    for (uint64_t seed = 0; seed < 3; seed++) {
        const tb_arrays *varied = seed ? varied_from(benchmark, problem, seed) : problem;
        cr_assert_not(seed && passes(benchmark, axes, varied, output), "a stale output passes");
        assert_ok(subject->load(context, state, axes, varied));
        assert_ok(subject->run(context, state));
        assert_ok(subject->fetch(context, state, output, answer));
        cr_assert(passes(benchmark, axes, varied, output), "%s, %s", name, benchmark->name);
    }
    cr_assert_eq(context->device->bytes, bytes);
    const tb_arrays *other = test_recipe((phylo_recipe){.taxa = 4, .patterns = 3, .model = "JC"});
    cr_assert_eq(subject->load(context, state, axes, other), TB_UNSUPPORTED);
    if (subject->teardown)
        subject->teardown(state);
    test_device_close(&device);
}

ParameterizedTestParameters(phylo_witness, a_loaded_problem_is_solved_and_a_stale_output_fails) {
    return test_devices_and_paper();
}

// The last problem takes the wide walks.
ParameterizedTest(test_device_name *device, phylo_witness,
                  a_loaded_problem_is_solved_and_a_stale_output_fails) {
    const phylo_recipe recipes[] = {
        {.taxa = 12, .patterns = 70, .model = "HKY+I+G4", .branch_sets = "tips;all"},
        {.taxa = 5, .patterns = 20, .model = "LG+G2", .length_scale = 1e-7},
        {.taxa = 6, .patterns = 20, .model = "JC", .length_scale = 1e-200}};
    for (int i = 0; i < 2 * TB_COUNT(recipes); i++) {
        tb_values *axes = tb_new_values();
        tb_set_text(axes, "precision", i % 2 ? "single" : "double");
        if (strcmp(device->name, "gpu-paper") == 0) {
            tb_set_integer(axes, "cbs", 4);
            tb_set_integer(axes, "pbs", 4);
        }
        try_witness(device->name, &phylo_likelihood_benchmark, axes, test_recipe(recipes[i / 2]));
        try_witness(device->name, &phylo_gradient_benchmark, axes, test_recipe(recipes[i / 2]));
    }
}

Test(phylo_witness, lengths_follow_the_seed_and_zeros_stay) {
    const tb_arrays *problem = NULL;
    assert_ok(test_try_texts(">A\nA\n>B\nC", "(A:0,B:0.2);", "JC", &problem));
    const double *lengths[3];
    for (int i = 0; i < 3; i++)
        lengths[i] = tb_arrays_data(
            varied_from(&phylo_gradient_benchmark, problem, (uint64_t)i / 2), "lengths");
    cr_assert(lengths[0][0] == 0 && lengths[0][1] > 0.1 && lengths[0][1] < 0.181);
    cr_assert(lengths[0][1] == lengths[1][1] && lengths[0][1] != lengths[2][1]);
}
