// The identities of multigrid's levels, on every back end.
#include "core/base/random.h"
#include "core/lattice/workspace.h"
#include "tests/support/lattice.h"

TestSuite(multigrid, .init = scratch_enter, .fini = scratch_leave);

static int64_t reals_on(const lattice_level *coarse) {
    return 2 * coarse->shape.geometry.sites * coarse->shape.width;
}

static double *download(const lattice_level *coarse, const void *vector) {
    float *numbers = scratch_take(reals_on(coarse), sizeof *numbers);
    double *wide = scratch_take(reals_on(coarse), sizeof *wide);
    assert_ok(tb_device_memory(coarse->context)->copy(numbers, vector, 2 * coarse->stride));
    for (int64_t i = 0; i < reals_on(coarse); i++)
        wide[i] = numbers[i];
    return wide;
}

// Fills the level's x.
static double *draw(const lattice_level *coarse, uint64_t seed) {
    float *numbers = scratch_take(reals_on(coarse), sizeof *numbers);
    tb_random random = tb_random_stream(seed, 0, 0);
    for (int64_t i = 0; i < reals_on(coarse); i++)
        numbers[i] = (float)(tb_random_uniform(&random) - 0.5);
    assert_ok(
        tb_device_memory(coarse->context)->copy(coarse->x.on[0], numbers, 2 * coarse->stride));
    return download(coarse, coarse->x.on[0]);
}

static double *times_x(const lattice_level *coarse) {
    assert_ok(lattice_level_multiply(coarse, coarse->b, coarse->x));
    return download(coarse, coarse->b.on[0]);
}

// P' P x, or P' M P x.
static double *the_long_way(const lattice_level *level, bool multiplies) {
    const lattice_range all = {0, level->shape.vectors};
    const lattice_halves in = {{level->directions, level->directions + level->stride}},
                         out = {{level->images, level->images + level->stride}};
    assert_ok(lattice_level_prolong(level, all, level->next->x.on[0], in, false));
    assert_ok(lattice_level_multiply(level, out, in));
    assert_ok(lattice_level_restrict(level, all, multiplies ? out : in, level->next->b.on[0]));
    return download(level->next, level->next->b.on[0]);
}

// <a, g_5 b>
static double complex chiral_product(const lattice_level *coarse, const double *a,
                                     const double *b) {
    double complex sum = 0;
    for (int64_t i = 0; i < reals_on(coarse); i += 2)
        sum +=
            (i / coarse->shape.width % 2 ? -1 : 1) * (a[i] - I * a[i + 1]) * (b[i] + I * b[i + 1]);
    return sum;
}

static void assert_identities(const lattice_level *level, double tolerance) {
    const lattice_level *coarse = level->next;
    const double *a = draw(coarse, 1), *of_a = times_x(coarse);
    cr_assert_lt(test_relative_error(the_long_way(level, false), a, reals_on(coarse)), tolerance);
    cr_assert_lt(test_relative_error(the_long_way(level, true), of_a, reals_on(coarse)), tolerance);
    const double *b = draw(coarse, 2), *of_b = times_x(coarse);
    const double complex left = chiral_product(coarse, a, of_b),
                         right = chiral_product(coarse, of_a, b);
    cr_assert_lt(cabs(left - right), tolerance * sqrt((double)reals_on(coarse)));
}

ParameterizedTestParameters(multigrid, each_level_is_the_galerkin_product_of_an_orthonormal_basis) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, multigrid,
                  each_level_is_the_galerkin_product_of_an_orthonormal_basis) {
    const lattice_gauge gauge = test_gauge("random", "6x4x2x16");
    for (tb_precision precision = TB_DOUBLE; precision <= TB_HALF; precision++) {
        test_device device;
        test_device_open(&device, name->name);
        lattice_solver *solver = scratch_take(1, sizeof *solver);
        const lattice_solver_options options = {
            .inner = {.precision = precision,
                      .recon = 18,
                      .weights = {1, -1},
                      .writes = {true, true}},
            .kappa = 0.13,
            .csw = 1.1,
            .method = LATTICE_MULTIGRID,
            .even_odd = true,
            .shape = {.levels = 3, .vectors = 3, .block = {3, 2, 1, 2}}};
        assert_ok(lattice_solver_create(solver, &device.context, test_lattice_backend(&device),
                                        &gauge, &options));
        assert_ok(lattice_multigrid_set_up(&solver->multigrid));
        cr_assert_str_eq(lattice_show_shape(&solver->multigrid.shape).text,
                         "2x2x2x8 (6), 2x2x2x4 (6)");
        for (int i = 0; i < 2; i++)
            assert_identities(&solver->multigrid.levels[i], precision == TB_HALF ? 3e-4 : 3e-6);
        test_device_close(&device);
    }
}

static tb_words shape_for(const char *volume, lattice_shape_wishes wishes) {
    lattice_geometry geometry;
    lattice_shape shape;
    assert_ok(lattice_geometry_parse(volume, &geometry));
    return lattice_choose_shape(&geometry, wishes, &shape) == TB_OK ? lattice_show_shape(&shape)
                                                                    : tb_show("%s", tb_reason());
}

Test(multigrid, the_levels_follow_from_the_lattice) {
    const lattice_shape_wishes none = {0};
    cr_assert_str_eq(shape_for("24^3x64", none).text, "6x6x6x16 (48), 2x2x2x8 (48)");
    cr_assert_str_eq(shape_for("16", none).text, "4x4x4x4 (48)");
    cr_assert_str_eq(shape_for("2x6x10x14", none).text, "2x2x2x2 (48)");
    cr_assert_str_eq(shape_for("2", none).text, "2x2x2x2 (6)");
    assert_contains(shape_for("8", (lattice_shape_wishes){.block = {3}}).text,
                    "blocks of 3 do not divide");
    assert_contains(shape_for("8", (lattice_shape_wishes){.levels = 3}).text, "room for 2 levels");
    assert_contains(shape_for("2", (lattice_shape_wishes){.vectors = 4}).text,
                    "room for 3 vectors");
}
