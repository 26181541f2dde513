// The identities of multigrid's levels, on every back end.
#include "core/base/random.h"
#include "core/lattice/workspace.h"
#include "tests/support/lattice.h"

TestSuite(multigrid, .init = scratch_enter, .fini = scratch_leave);

static int64_t reals_on(const lattice_level *coarse) {
    return 2 * coarse->shape.geometry.sites * coarse->shape.width;
}

// The first part of both parities.
static double *download(const lattice_level *coarse, const lattice_vector *vector) {
    float *numbers = scratch_take(reals_on(coarse), sizeof *numbers);
    double *wide = scratch_take(reals_on(coarse), sizeof *wide);
    for (int parity = 0; parity < 2; parity++)
        assert_ok(tb_device_memory(lattice_context_of(coarse))
                      ->copy(numbers + parity * reals_on(coarse) / 2, vector->on[parity].data,
                             lattice_field_stride(vector->on->layout)));
    for (int64_t i = 0; i < reals_on(coarse); i++)
        wide[i] = numbers[i];
    return wide;
}

// Fills the level's x.
static double *draw(const lattice_level *coarse, uint64_t seed) {
    const lattice_vector *x = &coarse->coarse.x;
    float *numbers = scratch_take(reals_on(coarse) / 2, sizeof *numbers);
    tb_random random = tb_random_stream(seed, 0, 0);
    for (int parity = 0; parity < 2; parity++) {
        for (int64_t i = 0; i < reals_on(coarse) / 2; i++)
            numbers[i] = (float)(tb_random_uniform(&random) - 0.5);
        assert_ok(tb_device_memory(lattice_context_of(coarse))
                      ->copy(x->on[parity].data, numbers, lattice_field_stride(x->on->layout)));
    }
    return download(coarse, x);
}

static void multiply(const lattice_level *level, const lattice_vector *out,
                     const lattice_vector *in) {
    const lattice_system *system = &level->system;
    for (int parity = 0; parity < 2; parity++) {
        const lattice_field *clover = parity ? &level->odd_clover : system->clover,
                            *written = &out->on[parity];
        const lattice_hop_pass pass = {.op = &system->op,
                                       .in = &in->on[1 - parity],
                                       .out = written,
                                       .x = &in->on[parity],
                                       .clover = clover->data ? clover : NULL,
                                       .hop_factor = -system->kappa};
        assert_ok(system->op.backend->passes->hop(system->queue, &pass, lattice_publishing(0)));
        assert_ok(lattice_level_unscale(level, written, &written));
    }
}

static double *times_x(const lattice_level *coarse) {
    multiply(coarse, &coarse->coarse.b, &coarse->coarse.x);
    return download(coarse, &coarse->coarse.b);
}

// P' P x, or P' M P x.
static double *the_long_way(const lattice_level *level, bool multiplies) {
    const lattice_coarse_level *next = &level->next->coarse;
    const lattice_vector in = lattice_vector_parts(&level->spare_basis, 0, 1),
                         out = lattice_vector_parts(&level->spare_basis, 1, 1);
    for (int parity = 0; parity < 2; parity++)
        assert_ok(lattice_level_prolong(level, &level->basis, &next->x, &in.on[parity]));
    multiply(level, &out, &in);
    for (int parity = 0; parity < 2; parity++)
        assert_ok(lattice_level_restrict(level, &level->basis, LATTICE_WHOLE,
                                         &(multiplies ? &out : &in)->on[parity], &next->b));
    return download(level->next, &next->b);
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

// The coarse matrices are held in 16 bits, whatever the precision of the basis.
static const double of_16_bits = 3e-4;

static void assert_identities(const lattice_level *level) {
    const lattice_level *coarse = level->next;
    const double *a = draw(coarse, 1), *of_a = times_x(coarse);
    cr_assert_lt(test_relative_error(the_long_way(level, false), a, reals_on(coarse)),
                 level->system.op.precision == TB_HALF ? of_16_bits : 3e-6);
    cr_assert_lt(test_relative_error(the_long_way(level, true), of_a, reals_on(coarse)),
                 of_16_bits);
    const double *b = draw(coarse, 2), *of_b = times_x(coarse);
    const double complex left = chiral_product(coarse, a, of_b),
                         right = chiral_product(coarse, of_a, b);
    cr_assert_lt(cabs(left - right), of_16_bits * sqrt((double)reals_on(coarse)) / 10);
}

static void assert_inverts(const lattice_level *last) {
    const lattice_coarse_level *c = &last->coarse;
    const double *x = draw(last, 3);
    assert_ok(lattice_level_multiply(last, (lattice_product){.out = &c->b, .in = &c->x}));
    assert_ok(lattice_level_apply(last, &c->inverse, 1, c->x.on, c->b.on));
    cr_assert_lt(test_relative_error(download(last, &c->x), x, reals_on(last) / 2), of_16_bits);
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
        solver->queue.active = lattice_only(0);
        for (int i = 0; i < 2; i++)
            assert_identities(&solver->multigrid.levels[i]);
        assert_inverts(&solver->multigrid.levels[2]);
        test_device_close(&device);
    }
}

// Its first entry is zero, and its inverse is its adjoint over 4.
ParameterizedTestParameters(multigrid, the_inversion_pivots) {
    return test_back_ends();
}

ParameterizedTest(test_device_name *name, multigrid, the_inversion_pivots) {
    enum { ORDER = 6 };
    const lattice_layout layout = {.precision = TB_SINGLE, .lanes = 1, .blocks = 1, .width = ORDER};
    lattice_coefficient matrix[ORDER][ORDER] = {{{0, 0}}}, inverse[ORDER][ORDER];
    for (int i = 0; i < ORDER; i++)
        matrix[i][(i + 2) % ORDER].im = 2;
    test_device device;
    test_device_open(&device, name->name);
    const tb_memory *memory = tb_device_memory(&device.context);
    lattice_field columns, room;
    assert_ok(lattice_field_create(&device.context, &layout, 0, ORDER, &columns));
    assert_ok(lattice_field_create(&device.context, &layout, 0, 2, &room));
    assert_ok(memory->copy(columns.data, matrix, sizeof matrix));
    assert_ok(
        test_lattice_backend(&device)->multigrid->invert(&device.context, &columns, ORDER, &room));
    assert_ok(memory->copy(inverse, columns.data, sizeof inverse));
    for (int i = 0; i < ORDER; i++)
        for (int j = 0; j < ORDER; j++)
            cr_assert(inverse[i][j].re == 0 && inverse[i][j].im == -matrix[j][i].im / 4);
    test_device_close(&device);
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
    cr_assert_str_eq(shape_for("16", none).text, "4x4x4x4 (48), 2x2x2x2 (48)");
    cr_assert_str_eq(shape_for("2x6x10x14", none).text, "2x2x2x2 (48)");
    assert_contains(shape_for("28^3x64", none).text, "4x4x14x16 (48), ");
    cr_assert_str_eq(shape_for("2", none).text, "2x2x2x2 (6)");
    assert_contains(shape_for("8", (lattice_shape_wishes){.block = {3}}).text,
                    "blocks of 3 do not divide");
    assert_contains(shape_for("8", (lattice_shape_wishes){.levels = 3}).text, "room for 2 levels");
    assert_contains(shape_for("2", (lattice_shape_wishes){.vectors = 4}).text,
                    "room for 3 vectors");
}
