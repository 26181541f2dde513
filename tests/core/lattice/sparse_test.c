#include "core/lattice/sparse.h"
#include "tests/support/lattice.h"

TestSuite(sparse, .init = scratch_enter, .fini = scratch_leave);

static void multiply(const lattice_sparse *matrix, const double complex *in, double complex *out) {
    cr_assert_eq(matrix->row_starts[matrix->rows], matrix->entries);
    for (int64_t row = 0; row < matrix->rows; row++)
        for (int32_t i = matrix->row_starts[row]; i < matrix->row_starts[row + 1]; i++) {
            cr_assert(i == matrix->row_starts[row] || matrix->columns[i - 1] < matrix->columns[i]);
            out[row] += ((const double complex *)matrix->values)[i] * in[matrix->columns[i]];
        }
}

Test(sparse, the_matrix_is_the_oracles_dslash) {
    const lattice_gauge gauge = test_gauge("random", "4x6x2x2");
    const tb_context context = {.host = scratch_pool(), .device = scratch_pool()};
    const oracle_spinor *psi = test_spinors(&gauge, 1, 1);
    oracle_spinor *got = test_spinors(&gauge, 1, 2), *expected = test_spinors(&gauge, 1, 3);
    for (int i = 0; i < 4; i++) {
        const int parity = i % 2;
        lattice_operator op = {.precision = TB_DOUBLE, .weights = {0.5, -1}};
        lattice_sparse matrix;
        lattice_field in, out;
        assert_ok(lattice_sparse_create(&context, &gauge, &op, parity, i / 2, &matrix));
        assert_ok(lattice_field_create(&context, &op.layout, 1 - parity, 1, &in));
        assert_ok(lattice_field_create(&context, &op.layout, parity, 1, &out));
        assert_ok(lattice_field_upload(&context, &gauge, (const double *)psi, &in));
        multiply(&matrix, in.data, out.data);
        assert_ok(lattice_field_download(&context, &gauge, &out, (double *)got));
        oracle_dslash(
            &(oracle_lattice){{4, 6, 2, 2}, (double *)gauge.links, 2, .antiperiodic = true}, i / 2,
            parity, psi, expected);
        cr_assert_lt(test_distance(got, expected, gauge.geometry.sites / 2), 1e-15);
    }
}
