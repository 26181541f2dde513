// The solvers on every back end, judged by the oracle.

#include <omp.h>
#include <string.h>

#include "core/lattice/solver.h"
#include "tests/support/lattice.h"

typedef struct {
    tb_status status;
    lattice_effort effort;
    oracle_fields x;
    double residual;
    int batch;
} outcome;

static lattice_solver_options usual(lattice_method method, tb_precision precision) {
    return (lattice_solver_options){
        .inner = {.precision = precision, .recon = 12, .weights = {1, -1}, .writes = {true, true}},
        .kappa = 0.15,
        .method = method,
        .even_odd = true,
        .fused = true,
        .sources = 1,
        .tolerance = 1e-12,
        .max_iterations = 5000,
        .delta = 0.1};
}

// Normal numbers, or for the sources in `points` one entry near the origin, with the solver's norm.
static oracle_fields sources(const lattice_gauge *gauge, int count, lattice_sources points) {
    const int64_t sites = gauge->geometry.sites / 2, reals = sites * LATTICE_SPINOR_REALS;
    oracle_spinor *all = test_spinors(gauge, 2 * count, 4);
    for (int k = 0; k < count; k++) {
        double *const halves[] = {(double *)all + k * reals, (double *)all + (count + k) * reals};
        double norm = 0;
        for (int64_t i = 0; i < 2 * reals; i++) {
            double *value = &halves[i / reals][i % reals];
            *value = points & lattice_only(k) ? i == k : *value;
            norm += *value * *value;
        }
        for (int64_t i = 0; i < 2 * reals; i++)
            halves[i / reals][i % reals] *= LATTICE_SOURCE_NORM / sqrt(norm);
    }
    return (oracle_fields){{all, all + count * sites}, count};
}

static oracle_fields source(const lattice_gauge *gauge, bool point) {
    return sources(gauge, 1, point);
}

static oracle_fields one_of(const lattice_gauge *gauge, oracle_fields all, int k) {
    const int64_t first = k * gauge->geometry.sites / 2;
    return (oracle_fields){{all.on[0] + first, all.on[1] + first}, 1};
}

// What the solvers are told is free.
static double free_bytes = 1e9;

static double tell_free_bytes(void) {
    return free_bytes;
}

static outcome solve(const char *name, lattice_gauge gauge, const lattice_solver_options *options,
                     oracle_fields b) {
    test_device device;
    test_device_open(&device, name);
    const tb_context *context = &device.context;
    lattice_solver *solver = scratch_take(1, sizeof *solver);
    lattice_vector from, to;
    lattice_backend backend = *test_lattice_backend(&device);
    backend.free_bytes = tell_free_bytes;
    assert_ok(lattice_solver_create(solver, context, &backend, &gauge, options));
    if (options->method == LATTICE_MULTIGRID)
        assert_ok(lattice_multigrid_set_up(&solver->multigrid));
    for (int parity = 0; parity < 2; parity++) {
        assert_ok(lattice_field_create(context, &solver->outer.op.layout, parity, b.count,
                                       &from.on[parity]));
        assert_ok(lattice_field_create(context, &solver->outer.op.layout, parity, b.count,
                                       &to.on[parity]));
        assert_ok(
            lattice_field_upload(context, &gauge, (const double *)b.on[parity], &from.on[parity]));
    }
    outcome result = {.x.count = b.count, .batch = solver->queue.batch};
    result.status = lattice_solve(solver, &from, &to, &result.effort);
    for (int parity = 0; parity < 2; parity++) {
        result.x.on[parity] =
            scratch_take(b.count * gauge.geometry.sites / 2, sizeof(oracle_spinor));
        assert_ok(
            lattice_field_download(context, &gauge, &to.on[parity], (double *)result.x.on[parity]));
    }
    const int *extent = gauge.geometry.extent;
    const oracle_matrix matrix = {{{extent[0], extent[1], extent[2], extent[3]},
                                   (double *)gauge.links,
                                   1 / options->inner.weights.space,
                                   .antiperiodic = true},
                                  options->kappa,
                                  options->csw};
    result.residual = oracle_residual(&matrix, b, result.x);
    test_device_close(&device);
    return result;
}

TestSuite(solver, .init = scratch_enter, .fini = scratch_leave);

ParameterizedTestParameters(solver, converges_in_every_form) {
    return test_back_ends();
}

// The bits of i pick the method, the preconditioner, the mixing, the clover term and the fusing.
ParameterizedTest(test_device_name *device, solver, converges_in_every_form) {
    lattice_gauge gauges[] = {test_gauge("random", "4x4x4x4"), test_gauge("random", "2x6x2x4"),
                              test_gauge("unit", "4x2x2x4")};
    assert_ok(lattice_fix_temporal_gauge(&gauges[1], scratch_pool()));
    for (int i = 0; i < 96; i++) {
        lattice_solver_options options =
            usual(i & 1 ? LATTICE_CG : LATTICE_BICGSTAB, (tb_precision)(i / 32));
        options.even_odd = i & 2;
        options.delta = i & 4 ? 0.1 : 0;
        options.inner_tolerance = i & 4 ? 0 : 1e-2;
        options.csw = i & 8 ? 1.3 : 0;
        options.fused = i & 16;
        options.kappa = 0.12;
        options.inner.recon = (int[]){18, 12, 8}[i / 3 % 3];
        options.inner.weights.space = i % 7 ? 1 : 0.4;
        const outcome result =
            solve(device->name, gauges[i % 3], &options, source(&gauges[i % 3], i % 5 < 2));
        cr_assert_eq(result.status, TB_OK, "form %d: %s", i, tb_reason());
        cr_assert_leq(result.residual, 1e-12, "form %d: %g", i, result.residual);
    }
}

ParameterizedTestParameters(solver, a_batch_s_sources_each_go_their_own_way) {
    return test_back_ends();
}

// On a CPU they take the very steps that they would alone. A GPU's kernel for a batch adds its
// sums in another order. The bits of i are as above.
ParameterizedTest(test_device_name *device, solver, a_batch_s_sources_each_go_their_own_way) {
    lattice_gauge gauges[] = {test_gauge("random", "2x6x2x4"), test_gauge("random", "6x2x2x6")};
    assert_ok(lattice_fix_temporal_gauge(&gauges[1], scratch_pool()));
    for (int i = 0; i < 36; i++) {
        const lattice_gauge *gauge = &gauges[i % 5 % 2];
        lattice_solver_options options =
            usual(i & 1 ? LATTICE_CG : LATTICE_BICGSTAB, (tb_precision)(i % 3));
        options.even_odd = i & 2;
        options.delta = i & 4 ? 0.1 : 0;
        options.inner_tolerance = i & 4 ? 0 : 1e-2;
        options.csw = i & 8 ? 1.3 : 0;
        options.fused = !(i & 16);
        options.kappa = 0.12;
        options.inner.recon = (int[]){18, 12, 8}[i / 3 % 3];
        options.sources = i == 35 ? LATTICE_MAX_BATCH : 2 + i % 4;
        const oracle_fields b = sources(gauge, options.sources, 0x5);
        const outcome together = solve(device->name, *gauge, &options, b),
                      alone = solve(device->name, *gauge, &options, one_of(gauge, b, 1));
        cr_assert_eq(together.status, TB_OK, "form %d: %s", i, tb_reason());
        cr_assert_leq(together.residual, 1e-12, "form %d: %g", i, together.residual);
        cr_assert_eq(together.batch, options.sources);
        cr_assert_lt(together.effort.batch_iterations, together.effort.iterations);
        cr_assert_leq(test_distance(one_of(gauge, together.x, 1).on[1], alone.x.on[1],
                                    gauge->geometry.sites / 2),
                      strcmp(device->name, "gpu") == 0 ? 1e-11 : 0, "form %d", i);
    }
}

ParameterizedTestParameters(solver, batches_shrink_to_fit_the_memory) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, solver, batches_shrink_to_fit_the_memory) {
    const lattice_gauge gauge = test_gauge("random", "4x4x2x4");
    for (lattice_method method = LATTICE_BICGSTAB; method <= LATTICE_MULTIGRID; method++) {
        lattice_solver_options options = usual(method, TB_SINGLE);
        options.sources = 7;
        options.shape.vectors = 2;
        unsigned seen = 0;
        for (free_bytes = 1 << 22; !(seen & 1 << 1); free_bytes *= 0.7) {
            const outcome result = solve(device->name, gauge, &options, sources(&gauge, 7, 0x9));
            assert_ok(result.status);
            cr_assert_leq(result.residual, 1e-12);
            seen |= 1u << result.batch;
        }
        cr_assert((seen & 1 << 7) && (seen & 0x1c) && !(seen & 0x60), "batches: %#x", seen);
    }
}

ParameterizedTestParameters(solver, a_failure_in_a_batch_names_its_source) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, solver, a_failure_in_a_batch_names_its_source) {
    const lattice_gauge gauge = test_gauge("random", "2x2x2x2");
    lattice_solver_options options = usual(LATTICE_CG, TB_HALF);
    options.sources = 3;
    const oracle_fields b = sources(&gauge, 3, 0);
    ((double *)one_of(&gauge, b, 2).on[LATTICE_EVEN])[5] = NAN;
    cr_assert_eq(solve(device->name, gauge, &options, b).status, TB_NO_ANSWER);
    assert_contains(tb_reason(), "source 3 of 3: CG met a NaN");
}

ParameterizedTestParameters(solver, multigrid_converges_on_any_even_extents) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, solver, multigrid_converges_on_any_even_extents) {
    lattice_gauge gauges[] = {test_gauge("random", "2x6x2x4"), test_gauge("unit", "2x2x2x2"),
                              test_gauge("random", "2x2x4x16"), test_gauge("unit", "4x2x2x10")};
    assert_ok(lattice_fix_temporal_gauge(&gauges[0], scratch_pool()));
    for (int i = 0; i < 12; i++) {
        lattice_solver_options options = usual(LATTICE_MULTIGRID, (tb_precision)(i % 3));
        options.csw = i < 6 ? 0 : 1.3;
        options.kappa = 0.12;
        options.inner.weights.space = i % 5 ? 1 : 0.4;
        options.shape = i % 4 == 2 ? (lattice_shape_wishes){3, 3, .block = {1, 1, 2, 4}}
                                   : (lattice_shape_wishes){.vectors = 3};
        options.sources = 1 + i % 7;
        const outcome result = solve(device->name, gauges[i % 4], &options,
                                     sources(&gauges[i % 4], options.sources, i % 5 < 2));
        cr_assert_eq(result.status, TB_OK, "form %d: %s", i, tb_reason());
        cr_assert_leq(result.residual, 1e-12, "form %d: %g", i, result.residual);
    }
}

ParameterizedTestParameters(solver, multigrid_converges_at_the_ends_of_its_range) {
    return test_back_ends();
}

// A matrix that is 1, or nearly; a free field, whose low modes are fewer than the vectors; and a
// last level too large for its inverse.
ParameterizedTest(test_device_name *device, solver, multigrid_converges_at_the_ends_of_its_range) {
    static const struct {
        const char *gauge, *volume;
        double kappa;
        lattice_shape_wishes shape;
    } cases[] = {
        {"random", "4x4x2x2", 0, {.vectors = 2}},
        {"random", "2x2x2x2", 1e-6, {0}},
        {"unit", "4x4x4x4", 0.1249, {.vectors = 16}},
        {"random", "8x8x4x4", 0.2, {.levels = 2, .vectors = 3, .block = {1, 1, 1, 1}}},
    };
    for (int i = 0; i < 2 * TB_COUNT(cases); i++) {
        const lattice_gauge gauge = test_gauge(cases[i / 2].gauge, cases[i / 2].volume);
        lattice_solver_options options = usual(LATTICE_MULTIGRID, i % 2 ? TB_HALF : TB_DOUBLE);
        options.kappa = cases[i / 2].kappa;
        options.shape = cases[i / 2].shape;
        const outcome result = solve(device->name, gauge, &options, source(&gauge, false));
        cr_assert_eq(result.status, TB_OK, "case %d: %s", i, tb_reason());
        cr_assert_leq(result.residual, 1e-12, "case %d: %g", i, result.residual);
    }
}

// With one vector, the coarse level does next to nothing.
Test(solver, multigrid_s_iterations_grow_little_as_kappa_passes_the_critical_one) {
    const lattice_gauge gauge = test_gauge("quenched", "4x4x4x4");
    double growth[2];
    for (int i = 0; i < 2; i++) {
        lattice_solver_options options = usual(LATTICE_MULTIGRID, TB_SINGLE);
        options.shape.vectors = i ? 24 : 1;
        options.kappa = 0.14;
        const outcome heavy = solve("plain", gauge, &options, source(&gauge, false));
        options.kappa = 0.18;
        const outcome light = solve("plain", gauge, &options, source(&gauge, false));
        assert_ok(light.status);
        growth[i] = (double)light.effort.iterations / heavy.effort.iterations;
    }
    cr_assert(growth[1] < 3.5 && growth[1] < growth[0] / 2, "%g and %g", growth[0], growth[1]);
}

ParameterizedTestParameters(solver, repeats_bit_for_bit_at_any_thread_count) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, solver, repeats_bit_for_bit_at_any_thread_count) {
    const lattice_gauge gauge = test_gauge("random", "8x4x4x8");
    for (lattice_method method = LATTICE_BICGSTAB; method <= LATTICE_MULTIGRID; method++) {
        lattice_solver_options options = usual(method, TB_HALF);
        options.shape.vectors = 2;
        omp_set_num_threads(1);
        const outcome first = solve(device->name, gauge, &options, source(&gauge, false));
        omp_set_num_threads(2);
        const outcome second = solve(device->name, gauge, &options, source(&gauge, false));
        assert_ok(first.status);
        for (int parity = 0; parity < 2; parity++)
            cr_assert_eq(
                test_distance(first.x.on[parity], second.x.on[parity], gauge.geometry.sites / 2),
                0);
    }
}

ParameterizedTestParameters(solver, shows_the_papers_iteration_counts) {
    return test_back_ends();
}

// Reliable updates cost at most 15% in single and 34% in half.
// Restarts cost more, and so does M itself.
ParameterizedTest(test_device_name *device, solver, shows_the_papers_iteration_counts) {
    const lattice_gauge gauge = test_gauge("quenched", "4x4x4x4");
    double iterations[5];
    for (int i = 0; i < 5; i++) {
        lattice_solver_options options =
            usual(LATTICE_BICGSTAB,
                  (tb_precision[]){TB_DOUBLE, TB_SINGLE, TB_HALF, TB_SINGLE, TB_DOUBLE}[i]);
        options.delta = i == 3 ? 0 : 0.1;
        options.inner_tolerance = i == 3 ? 0.1 : 0;
        options.even_odd = i != 4;
        const outcome result = solve(device->name, gauge, &options, source(&gauge, false));
        assert_ok(result.status);
        iterations[i] = result.effort.iterations;
    }
    cr_assert_leq(iterations[1], 1.15 * iterations[0]);
    cr_assert_leq(iterations[2], 1.34 * iterations[0]);
    cr_assert_gt(iterations[3], iterations[1]);
    cr_assert_gt(iterations[4], 1.5 * iterations[0]);
}

static void assert_gives_up(const char *name, const lattice_gauge *gauge,
                            const lattice_solver_options *options, oracle_fields b,
                            const char *words) {
    cr_assert_eq(solve(name, *gauge, options, b).status, TB_NO_ANSWER);
    assert_contains(tb_reason(), words);
}

ParameterizedTestParameters(solver, says_why_it_gave_up) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *device, solver, says_why_it_gave_up) {
    const lattice_gauge gauge = test_gauge("random", "4x4x4x4");
    for (int i = 0; i < 6; i++) {
        lattice_solver_options options =
            usual(i % 2 ? LATTICE_CG : LATTICE_BICGSTAB, (tb_precision)(i / 2));
        const oracle_fields b = source(&gauge, false);
        options.max_iterations = 3;
        assert_gives_up(device->name, &gauge, &options, b, "iteration cap after 3 iterations");
        options.max_iterations = 5000;
        options.tolerance = 1e-19;
        assert_gives_up(device->name, &gauge, &options, b, "raise --tol");
        options.tolerance = 1e-12;
        options.kappa = 0.5;
        if (options.method == LATTICE_BICGSTAB)
            assert_gives_up(device->name, &gauge, &options, b, "beyond the critical");
        ((double *)b.on[LATTICE_ODD])[5] = NAN;
        assert_gives_up(device->name, &gauge, &options, b, "NaN");
    }
}

// <r0, M p> = 0, as the passes would leave it.
Test(solver, a_breakdown_halts_the_scalars_before_they_divide) {
    lattice_scalars scalars = {.rho = {1, 0}};
    lattice_advance(&scalars, LATTICE_BICGSTAB_ALPHA);
    cr_assert_eq(scalars.trouble, LATTICE_BREAKDOWN);
    cr_assert_eq(scalars.stage, LATTICE_HALTED);
    cr_assert_eq(scalars.factors[LATTICE_ALPHA].re, 0);
}
