#include "tests/support/phylo_evaluation.h"

#include "core/phylo/evaluation.h"
#include "gpu/phylo/backend.h"
#include "gpu/runtime/device.h"
#include "harness/suites/phylo/truth.h"
#include "reference/phylo/backend.h"

static const phylo_backend *backend_named(const char *name) {
    if (strncmp(name, "gpu", strlen("gpu")) != 0)
        return &phylo_cpu_backend;
    return strchr(name, '-') ? GPU_ONLY(phylo_paper_backend) : GPU_ONLY(phylo_gpu_backend);
}

phylo_output test_phylo_evaluate(const char *name, const phylo_problem *problem,
                                 phylo_settings settings) {
    const int64_t columns = problem->patterns, branches = problem->branches;
    phylo_output output = {.log_likelihood = scratch_take(1, sizeof(double)),
                           .column_log_likelihoods = scratch_take(columns, sizeof(double))};
    if (settings.gradient) {
        output.gradient = scratch_take(branches, sizeof(double));
        output.column_derivatives = scratch_take(branches * columns, sizeof(double));
    }
    test_device device;
    test_device_open(&device, name);
    const tb_context *context = &device.context;
    if (device.is_oracle) {
        phylo_oracle oracle;
        assert_ok(phylo_oracle_open(problem, context->host, &oracle));
        assert_ok(phylo_oracle_run(&oracle, &output));
    } else {
        const phylo_backend *backend = backend_named(name);
        settings.block_columns = settings.staged_columns = 3;
        phylo_evaluator evaluator;
        assert_ok(phylo_evaluator_open(context, backend, problem, settings, &evaluator));
        assert_ok(phylo_evaluator_poison(context, &evaluator));
        assert_ok(phylo_evaluator_run(context, &evaluator));
        assert_ok(phylo_evaluator_fetch(context, &evaluator, &output));
    }
    test_device_close(&device);
    return output;
}

static void assert_like(phylo_output truth, const char *name, const phylo_problem *p,
                        phylo_settings settings, const char *what) {
    const phylo_output got = test_phylo_evaluate(name, p, settings);
    const double errors[] = {
        test_relative_error(got.log_likelihood, truth.log_likelihood, 1),
        test_relative_error(got.column_log_likelihoods, truth.column_log_likelihoods, p->patterns),
        got.gradient ? test_relative_error(got.gradient, truth.gradient, p->branches) : 0,
        got.gradient ? test_relative_error(got.column_derivatives, truth.column_derivatives,
                                           p->branches * p->patterns)
                     : 0};
    for (int i = 0; i < TB_COUNT(errors); i++)
        cr_assert_leq(errors[i], 400 * tb_unit_roundoff(settings.precision),
                      "%s, walk %d, %s, %s: output %d is off by %g", name, (int)settings.walk, what,
                      tb_precision_name(settings.precision), i, errors[i]);
}

void assert_like_oracle(const char *name, const phylo_problem *p, phylo_settings settings,
                        const char *what) {
    const phylo_output truth = test_phylo_evaluate("oracle", p, settings);
    settings.walk = PHYLO_BY_PATHS;
    assert_like(truth, name, p, settings, what);
    settings.walk = PHYLO_BY_PIECES;
    if (strcmp(name, "gpu") == 0 && p->states <= 8)
        assert_like(truth, name, p, settings, what);
}

void assert_like_differences(const char *name, phylo_problem problem, const char *what) {
    const phylo_settings plain = {TB_DOUBLE, .gradient = false};
    const phylo_output got =
        test_phylo_evaluate(name, &problem, (phylo_settings){TB_DOUBLE, .gradient = true});
    double *lengths = scratch_take(problem.branches, sizeof *lengths);
    double *differences = scratch_take(problem.branches, sizeof *differences);
    problem.lengths = memcpy(lengths, problem.lengths, problem.branches * sizeof *lengths);
    for (int i = 0; i < problem.branches; i++) {
        const double length = lengths[i], step = 1e-4 * length;
        lengths[i] = length + step;
        differences[i] = *test_phylo_evaluate(name, &problem, plain).log_likelihood;
        lengths[i] = length - step;
        differences[i] -= *test_phylo_evaluate(name, &problem, plain).log_likelihood;
        differences[i] /= 2 * step;
        lengths[i] = length;
    }
    cr_assert_lt(test_relative_error(got.gradient, differences, problem.branches), 1e-7, "%s",
                 what);
}

struct criterion_test_params test_phylo_twins(void) {
    struct criterion_test_params devices = test_devices_and_paper();
    devices.params = (test_device_name *)devices.params + 1;
    devices.length--;
    return devices;
}
