#include "reference/machine/oracle.h"

#include <math.h>

static long double chain_end(long double start) {
    const long double fixed_point = MACHINE_INTERCEPT / (1.0L - MACHINE_SLOPE);
    return fixed_point + powl(MACHINE_SLOPE, MACHINE_CHAIN_STEPS) * (start - fixed_point);
}

static long double product_entry(const double *a, const double *b, int row, int column) {
    long double sum = 0;
    for (int k = 0; k < MACHINE_TILE_SIDE; k++)
        sum += (long double)a[row * MACHINE_TILE_SIDE + k] * b[k * MACHINE_TILE_SIDE + column];
    return sum;
}

void machine_oracle(machine_kernel kernel, const double *a, const double *b, double *out) {
    out[0] = 0;
    for (int i = 0; i < MACHINE_TILE; i++) {
        switch (kernel) {
        case MACHINE_READ:
            out[0] += a[i];
            break;
        case MACHINE_COPY:
            out[i] = a[i];
            break;
        case MACHINE_TRIAD:
            out[i] = a[i] + MACHINE_TRIAD_FACTOR * b[i];
            break;
        case MACHINE_FMA:
            out[i] = (double)chain_end(a[i]);
            break;
        case MACHINE_GEMM:
            out[i] = (double)product_entry(a, b, i / MACHINE_TILE_SIDE, i % MACHINE_TILE_SIDE);
            break;
        }
    }
}
