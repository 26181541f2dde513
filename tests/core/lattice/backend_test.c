// Identities of the Dslash, held for the oracle and for every back end.

#include "tests/support/lattice.h"

typedef struct {
    tb_precision precision;
    int recon, parity, fields;
    bool temporal, adjoint, periodic;
    double anisotropy;
} form;

static const form plain_form = {.recon = 18, .fields = 1, .anisotropy = 1};

static oracle_spinor *apply(const char *name, lattice_gauge gauge, form f,
                            const oracle_spinor *in) {
    const int64_t sites = gauge.geometry.sites / 2;
    const int *extent = gauge.geometry.extent;
    oracle_spinor *out = scratch_take(f.fields * sites, sizeof *out);
    test_device device;
    test_device_open(&device, name);
    if (device.is_oracle) {
        const oracle_lattice lattice = {{extent[0], extent[1], extent[2], extent[3]},
                                        (double *)gauge.links,
                                        f.anisotropy,
                                        .antiperiodic = !f.periodic};
        for (int i = 0; i < f.fields; i++)
            oracle_dslash(&lattice, f.adjoint, f.parity, in + i * sites, out + i * sites);
        return out;
    }
    const tb_context *context = &device.context;
    lattice_operator op = {.precision = f.precision,
                           .recon = f.recon,
                           .weights = {1 / f.anisotropy, f.periodic ? 1 : -1},
                           .writes = {true, true}};
    lattice_field from, to;
    if (f.temporal)
        assert_ok(lattice_fix_temporal_gauge(&gauge, context->host));
    assert_ok(lattice_operator_load(context, test_lattice_backend(&device), &gauge, &op));
    assert_ok(lattice_field_create(context, &op.layout, 1 - f.parity, f.fields, &from));
    assert_ok(lattice_field_create(context, &op.layout, f.parity, f.fields, &to));
    assert_ok(lattice_field_upload(context, &gauge, (const double *)in, &from));
    assert_ok(tb_poison(context, to.data, lattice_field_bytes(&to)));
    assert_ok(op.backend->dslash(context, &op, f.adjoint, &from, &to));
    assert_ok(lattice_field_download(context, &gauge, &to, (double *)out));
    test_device_close(&device);
    return out;
}

// <a, b>, or <a, g_5 b> with g_5 = diag(1, 1, -1, -1).
static double complex inner(const oracle_spinor *a, const oracle_spinor *b, int64_t sites,
                            bool gamma5) {
    double complex sum = 0;
    for (int64_t i = 0; i < 12 * sites; i++)
        sum += (gamma5 && i % 12 >= 6 ? -1 : 1) * conj(a[i / 12].e[i % 12 / 3][i % 3]) *
               b[i / 12].e[i % 12 / 3][i % 3];
    return sum;
}

TestSuite(dslash, .init = scratch_enter, .fini = scratch_leave);

ParameterizedTestParameters(dslash, is_gamma5_hermitian) {
    return test_devices();
}

// <a, g_5 D b> = <D a, g_5 b>, and <a, D b> = <D' a, b>.
ParameterizedTest(test_device_name *device, dslash, is_gamma5_hermitian) {
    const lattice_gauge gauge = test_gauge("random", "4x8x4x4");
    const int64_t sites = gauge.geometry.sites / 2;
    const oracle_spinor *even = test_spinors(&gauge, 1, 1), *odd = test_spinors(&gauge, 1, 2);
    form f = plain_form;
    f.anisotropy = 2.5;
    const oracle_spinor *d_odd = apply(device->name, gauge, f, odd);
    f.parity = LATTICE_ODD;
    const double complex forward = inner(even, d_odd, sites, true);
    cr_assert_gt(cabs(forward), 1);
    cr_assert_lt(cabs(forward - inner(apply(device->name, gauge, f, even), odd, sites, true)),
                 1e-10);
    f.adjoint = true;
    cr_assert_lt(cabs(inner(even, d_odd, sites, false) -
                      inner(apply(device->name, gauge, f, even), odd, sites, false)),
                 1e-10);
}

static oracle_spinor *rotated(const lattice_geometry *geometry, const su3 *frame, int parity,
                              const oracle_spinor *psi) {
    oracle_spinor *result = scratch_take(geometry->sites / 2, sizeof *result);
    for (int64_t n = 0; n < geometry->sites / 2; n++)
        for (int i = 0; i < 36; i++)
            result[n].e[i / 9][i / 3 % 3] +=
                frame[lattice_site_of(geometry, parity, n)].e[i / 3 % 3][i % 3] *
                psi[n].e[i / 9][i % 3];
    return result;
}

ParameterizedTestParameters(dslash, is_gauge_covariant) {
    return test_devices();
}

// D[g U g'] g psi = g D[U] psi
ParameterizedTest(test_device_name *device, dslash, is_gauge_covariant) {
    const su3 *frame = NULL;
    const lattice_gauge gauge = test_gauge("random", "6x4x2x8"),
                        other = test_transformed(&gauge, &frame);
    const oracle_spinor *psi = test_spinors(&gauge, 1, 1);
    const oracle_spinor *left =
        apply(device->name, other, plain_form, rotated(&gauge.geometry, frame, LATTICE_ODD, psi));
    const oracle_spinor *right =
        rotated(&gauge.geometry, frame, LATTICE_EVEN, apply(device->name, gauge, plain_form, psi));
    cr_assert_lt(test_distance(left, right, gauge.geometry.sites / 2), 1e-14);
}

static oracle_spinor *plane_wave(const lattice_geometry *geometry, int parity, const double p[4],
                                 oracle_spinor u) {
    oracle_spinor *wave = scratch_take(geometry->sites / 2, sizeof *wave);
    for (int64_t n = 0; n < geometry->sites / 2; n++) {
        const lattice_point at = lattice_point_of(geometry, lattice_site_of(geometry, parity, n));
        for (int i = 0; i < 12; i++)
            wave[n].e[i / 3][i % 3] =
                u.e[i / 3][i % 3] *
                cexp(I * (p[0] * at.x[0] + p[1] * at.x[1] + p[2] * at.x[2] + p[3] * at.x[3]));
    }
    return wave;
}

// The DeGrand-Rossi matrices from their blocks: g_mu = (0, b; b', 0) for
// b = i s_1, -i s_2, i s_3, 1.
static double complex gamma_entry(int mu, int row, int column) {
    static const double complex blocks[4][2][2] = {
        {{0, I}, {I, 0}}, {{0, -1}, {1, 0}}, {{I, 0}, {0, -I}}, {{1, 0}, {0, 1}}};
    if (row / 2 == column / 2)
        return 0;
    return row < 2 ? blocks[mu][row][column - 2] : conj(blocks[mu][column][row - 2]);
}

ParameterizedTestParameters(dslash, turns_free_plane_waves_as_theory_says) {
    return test_devices();
}

// D u exp(i p x) = 2 sum_mu w_mu (cos p_mu - i g_mu sin p_mu) u exp(i p x). Antiperiodic time takes
// odd multiples of pi / Lt.
ParameterizedTest(test_device_name *device, dslash, turns_free_plane_waves_as_theory_says) {
    const lattice_gauge gauge = test_gauge("unit", "4x6x8x12");
    const oracle_spinor u = *test_spinors(&gauge, 1, 3);
    for (int periodic = 0; periodic < 2; periodic++) {
        const double p[4] = {2 * M_PI / 4, 4 * M_PI / 6, 6 * M_PI / 8,
                             (periodic ? 4 : 5) * M_PI / 12};
        const form f = {.recon = 8, .fields = 1, .periodic = periodic, .anisotropy = 3};
        oracle_spinor turned = {{{0}}};
        for (int i = 0; i < 4 * 48; i++) {
            const int mu = i / 48, row = i / 12 % 4, column = i / 3 % 4;
            turned.e[row][i % 3] +=
                2 / (mu < 3 ? f.anisotropy : 1) *
                ((row == column) * cos(p[mu]) - I * gamma_entry(mu, row, column) * sin(p[mu])) *
                u.e[column][i % 3];
        }
        const oracle_spinor *got =
            apply(device->name, gauge, f, plane_wave(&gauge.geometry, LATTICE_ODD, p, u));
        cr_assert_lt(test_distance(got, plane_wave(&gauge.geometry, LATTICE_EVEN, p, turned),
                                   gauge.geometry.sites / 2),
                     1e-13);
    }
}

ParameterizedTestParameters(dslash, agrees_with_the_oracle_in_every_format_and_shape) {
    return test_back_ends();
}

// The shapes have each way of halving into odd extents, and ends of warps and tiles.
ParameterizedTest(test_device_name *device, dslash,
                  agrees_with_the_oracle_in_every_format_and_shape) {
    static const char *const volumes[] = {"2x2x2x2",  "4x4x4x4", "6x6x6x6", "4x10x4x2",
                                          "2x4x12x4", "4x4x4x6", "8x12x4x8"};
    for (int v = 0; v < TB_COUNT(volumes); v++) {
        const lattice_gauge gauge = test_gauge("random", volumes[v]);
        for (int i = 0; i < 18; i++) {
            const form f = {.precision = (tb_precision)(i % 3),
                            .recon = (int[]){18, 12, 8}[i / 3 % 3],
                            .temporal = i / 9,
                            .parity = (i + v) % 2,
                            .adjoint = (i / 2 + v) % 2,
                            .periodic = (i + v) % 5 == 0,
                            .anisotropy = 1.5,
                            .fields = v % 3 == 1 ? 5 : 1};
            const oracle_spinor *psi = test_spinors(&gauge, f.fields, 1);
            const double error =
                test_distance(apply(device->name, gauge, f, psi), apply("oracle", gauge, f, psi),
                              f.fields * gauge.geometry.sites / 2);
            cr_assert_lt(error, (f.recon == 8 ? 40 : 8) * tb_unit_roundoff(f.precision),
                         "%s, format %d: %g", volumes[v], i, error);
        }
    }
}
