#include "core/lattice/compression.h"
#include "tests/support/lattice.h"

TestSuite(gauge, .init = scratch_enter, .fini = scratch_leave);

Test(gauge, volumes_are_read_in_three_spellings) {
    lattice_geometry geometry;
    static const char *const spellings[][2] = {
        {"4x6x8x12", "4x6x8x12"}, {"24^3x64", "24x24x24x64"}, {"16", "16x16x16x16"}};
    for (int i = 0; i < TB_COUNT(spellings); i++) {
        assert_ok(lattice_geometry_parse(spellings[i][0], &geometry));
        cr_assert_str_eq(lattice_geometry_show(&geometry).text, spellings[i][1]);
    }
    assert_refused(lattice_geometry_parse("4x4x5x8", &geometry), "z extent is 5");
    assert_refused(lattice_geometry_parse("4x4x4", &geometry), "four extents");
    assert_refused(lattice_geometry_parse("4x4x4x4x", &geometry), "four extents");
    assert_refused(lattice_geometry_parse("4^9", &geometry), "four extents");
    cr_assert_eq(lattice_geometry_parse("1000", &geometry), TB_NO_MEMORY);
}

// With U_y = diag(exp(i f x), exp(-i f x), 1),
// the xy plaquettes are (1 + 2 cos f) / 3 and the others 1.
Test(gauge, a_constant_magnetic_field_has_its_closed_form_plaquette) {
    const lattice_gauge gauge = test_gauge("unit", "6x4x2x4");
    const double flux = 2 * M_PI / 6;
    for (int64_t site = 0; site < gauge.geometry.sites; site++) {
        su3 *link = &gauge.links[site * LATTICE_DIMENSIONS + LATTICE_Y];
        link->e[0][0] = cexp(I * flux * lattice_point_of(&gauge.geometry, site).x[LATTICE_X]);
        link->e[1][1] = conj(link->e[0][0]);
    }
    cr_assert_float_eq(lattice_measure(&gauge).plaquette, (5 + (1 + 2 * cos(flux)) / 3) / 6, 1e-14);
    cr_assert_float_eq(lattice_measure(&gauge).link_trace, (3 + 1.0 / 3) / 4, 1e-14);
}

Test(gauge, the_plaquette_is_gauge_invariant) {
    const lattice_gauge gauge = test_gauge("random", "4x2x6x4");
    const su3 *frame = NULL;
    const lattice_gauge other = test_transformed(&gauge, &frame);
    cr_assert_float_eq(lattice_measure(&gauge).plaquette, lattice_measure(&other).plaquette, 1e-14);
}

Test(gauge, the_temporal_gauge_keeps_the_plaquette_and_makes_time_links_one) {
    lattice_gauge gauge = test_gauge("random", "4x2x4x6");
    const lattice_gauge fixed = test_gauge("unit", "4x2x4x6");
    assert_ok(lattice_fix_temporal_gauge(&gauge, scratch_pool()));
    for (int64_t i = 0; i < gauge.geometry.sites * LATTICE_DIMENSIONS; i++) {
        const lattice_point point = lattice_point_of(&gauge.geometry, i / 4);
        fixed.links[i] = lattice_link(&gauge, point, (int)(i % 4));
        cr_assert_eq(su3_distance(fixed.links[i], su3_identity) == 0,
                     i % 4 == LATTICE_T && point.x[LATTICE_T] < 5);
    }
    cr_assert_float_eq(lattice_measure(&gauge).plaquette, lattice_measure(&fixed).plaquette, 1e-14);
}

Test(gauge, a_link_at_the_singular_point_cannot_take_eight_numbers) {
    const lattice_gauge gauge = test_gauge("random", "2x2x2x2");
    assert_ok(lattice_check_compression(&gauge, 8, TB_HALF));
    gauge.links[7] = (su3){{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}};
    cr_assert_eq(lattice_check_compression(&gauge, 8, TB_DOUBLE), TB_UNSUPPORTED);
    assert_ok(lattice_check_compression(&gauge, 12, TB_HALF));
}

Test(gauge, sixteen_bit_spinors_keep_their_scale_and_zero_stays_zero) {
    const lattice_layout layout = {.precision = TB_HALF, .lanes = 32, .chunk = 8, .blocks = 2};
    void *field = scratch_take(1, lattice_field_stride(&layout));
    double tiny[LATTICE_SPINOR_REALS], zero[LATTICE_SPINOR_REALS] = {0}, back[LATTICE_SPINOR_REALS];
    for (int i = 0; i < LATTICE_SPINOR_REALS; i++)
        tiny[i] = 1e-20 * (i - 11.3);
    lattice_put_spinor(&layout, field, 37, tiny);
    lattice_put_spinor(&layout, field, 38, zero);
    lattice_get_spinor(&layout, field, 37, back);
    for (int i = 0; i < LATTICE_SPINOR_REALS; i++)
        cr_assert_float_eq(back[i], tiny[i], 11.7e-20 * 0.51 / LATTICE_FIXED_ONE);
    lattice_get_spinor(&layout, field, 38, back);
    for (int i = 0; i < LATTICE_SPINOR_REALS; i++)
        cr_assert_eq(back[i], 0);
}
