#include "reference/lattice/oracle.h"

static const double complex gammas[4][4][4] = {
    {{0, 0, 0, I}, {0, 0, I, 0}, {0, -I, 0, 0}, {-I, 0, 0, 0}},
    {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
    {{0, 0, I, 0}, {0, 0, 0, -I}, {-I, 0, 0, 0}, {0, I, 0, 0}},
    {{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}},
};

static int64_t stride(const oracle_lattice *lattice, int mu) {
    int64_t sites = 1;
    for (int nu = 0; nu < mu; nu++)
        sites *= lattice->extent[nu];
    return sites;
}

static int coordinate(const oracle_lattice *lattice, int64_t site, int mu) {
    return (int)(site / stride(lattice, mu) % lattice->extent[mu]);
}

static int64_t neighbour(const oracle_lattice *lattice, int64_t site, int mu, int step) {
    const int x = coordinate(lattice, site, mu);
    return site +
           ((x + step + lattice->extent[mu]) % lattice->extent[mu] - x) * stride(lattice, mu);
}

static double complex link_entry(const oracle_lattice *lattice, int64_t site, int mu, int row,
                                 int column) {
    const double *entry = lattice->links + 2 * (((site * 4 + mu) * 3 + row) * 3 + column);
    return entry[0] + I * entry[1];
}

int64_t oracle_site(const oracle_lattice *lattice, int parity, int64_t n) {
    int sum = 0;
    for (int mu = 0; mu < 4; mu++)
        sum += coordinate(lattice, 2 * n, mu);
    return sum % 2 == parity ? 2 * n : 2 * n + 1;
}

static double hop_weight(const oracle_lattice *lattice, int64_t site, int mu, int step) {
    if (mu < 3)
        return 1 / lattice->anisotropy;
    const int t = coordinate(lattice, site, 3) + step;
    return lattice->antiperiodic && (t < 0 || t == lattice->extent[3]) ? -1 : 1;
}

// U_mu(x) psi(x + mu), or U_mu(x - mu)' psi(x - mu).
static oracle_spinor transported(const oracle_lattice *lattice, const oracle_spinor *psi,
                                 int64_t site, int mu, int step) {
    const int64_t from = neighbour(lattice, site, mu, step);
    oracle_spinor result = {{{0}}};
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++) {
            const double complex u = step > 0 ? link_entry(lattice, site, mu, a, b)
                                              : conj(link_entry(lattice, from, mu, b, a));
            for (int s = 0; s < 4; s++)
                result.e[s][a] += u * psi[from / 2].e[s][b];
        }
    return result;
}

oracle_spinor oracle_dslash_at(const oracle_lattice *lattice, bool adjoint,
                               const oracle_spinor *psi, int64_t site) {
    oracle_spinor sum = {{{0}}};
    for (int mu = 0; mu < 4; mu++)
        for (int step = -1; step <= 1; step += 2) {
            const oracle_spinor moved = transported(lattice, psi, site, mu, step);
            const double weight = hop_weight(lattice, site, mu, step),
                         sign = adjoint ? step : -step;
            for (int s = 0; s < 4; s++)
                for (int t = 0; t < 4; t++)
                    for (int a = 0; a < 3; a++)
                        sum.e[s][a] +=
                            weight * ((s == t) + sign * gammas[mu][s][t]) * moved.e[t][a];
        }
    return sum;
}

void oracle_dslash(const oracle_lattice *lattice, bool adjoint, int parity,
                   const oracle_spinor *psi, oracle_spinor *result) {
    const int64_t sites = stride(lattice, 4) / 2;
#pragma omp parallel for
    for (int64_t n = 0; n < sites; n++)
        result[n] = oracle_dslash_at(lattice, adjoint, psi, oracle_site(lattice, parity, n));
}
