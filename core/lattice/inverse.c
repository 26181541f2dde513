#include "core/lattice/inverse.h"

#include "core/lattice/su3.h"

static void swap_rows(double complex *a, double complex *b, int order) {
    for (int k = 0; k < order; k++) {
        const double complex kept = a[k];
        a[k] = b[k];
        b[k] = kept;
    }
}

// Gauss-Jordan with partial pivoting, since the matrix need not be positive.
bool lattice_invert(double complex *matrix, int order) {
    double complex a[order][order], (*inverse)[order] = (double complex(*)[order])matrix;
    for (int row = 0; row < order; row++)
        for (int column = 0; column < order; column++) {
            a[row][column] = inverse[row][column];
            inverse[row][column] = row == column;
        }
    for (int column = 0; column < order; column++) {
        int pivot = column;
        for (int row = column + 1; row < order; row++)
            pivot = su3_abs2(a[row][column]) > su3_abs2(a[pivot][column]) ? row : pivot;
        if (su3_abs2(a[pivot][column]) < 1e-24)
            return false;
        swap_rows(a[column], a[pivot], order);
        swap_rows(inverse[column], inverse[pivot], order);
        const double complex reciprocal = 1 / a[column][column];
        for (int turn = 1; turn <= order; turn++) { // The pivot's own row comes last.
            const int row = (column + turn) % order;
            const double complex factor = (a[row][column] - (row == column)) * reciprocal;
            for (int k = 0; k < order; k++) {
                a[row][k] -= factor * a[column][k];
                inverse[row][k] -= factor * inverse[column][k];
            }
        }
    }
    return true;
}
