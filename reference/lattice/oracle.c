#include "reference/lattice/oracle.h"

#include <math.h>
#include <string.h>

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
    const int slices = lattice->halo_slices ? lattice->slices : lattice->extent[3],
              t = (lattice->first_slice + coordinate(lattice, site, 3)) % slices + step;
    return lattice->antiperiodic && (t < 0 || t == slices) ? -1 : 1;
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

typedef struct {
    double complex e[3][3];
} colour_matrix;

// The product of the links along a closed path of four steps, each +-(mu + 1).
static colour_matrix loop(const oracle_lattice *lattice, int64_t site, const int path[4]) {
    colour_matrix product = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int i = 0; i < 4; i++) {
        const int step = path[i] > 0 ? 1 : -1, mu = step * path[i] - 1;
        const int64_t next = neighbour(lattice, site, mu, step);
        colour_matrix longer = {{{0}}};
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                for (int c = 0; c < 3; c++)
                    longer.e[a][c] +=
                        product.e[a][b] * (step > 0 ? link_entry(lattice, site, mu, b, c)
                                                    : conj(link_entry(lattice, next, mu, c, b)));
        product = longer;
        site = next;
    }
    return product;
}

// Adds -kappa csw g_m g_n (Q_mn - Q_mn') / 8 to a 12 x 12 matrix, whose index is 3 spin + colour.
static void add_clover_plane(const oracle_matrix *matrix, int64_t site, int m, int n,
                             double complex clover[12][12]) {
    const int u = m + 1, v = n + 1,
              leaves[4][4] = {{u, v, -u, -v}, {v, -u, -v, u}, {-u, -v, u, v}, {-v, u, v, -u}};
    double complex f[3][3] = {{0}}, spin[4][4] = {{0}};
    for (int leaf = 0; leaf < 4; leaf++) {
        const colour_matrix q = loop(&matrix->lattice, site, leaves[leaf]);
        for (int i = 0; i < 9; i++)
            f[i / 3][i % 3] += (q.e[i / 3][i % 3] - conj(q.e[i % 3][i / 3])) / 8;
    }
    for (int i = 0; i < 64; i++)
        spin[i / 16][i % 4] += gammas[m][i / 16][i / 4 % 4] * gammas[n][i / 4 % 4][i % 4];
    for (int i = 0; i < 12; i++)
        for (int j = 0; j < 12; j++)
            clover[i][j] -= matrix->kappa * matrix->csw * spin[i / 3][j / 3] * f[i % 3][j % 3];
}

static void clover_at(const oracle_matrix *matrix, int64_t site, double complex clover[12][12]) {
    for (int i = 0; i < 144; i++)
        clover[i / 12][i % 12] = i / 12 == i % 12;
    for (int m = 0; m < 4 && matrix->csw != 0; m++)
        for (int n = m + 1; n < 4; n++)
            add_clover_plane(matrix, site, m, n, clover);
}

// In long double, where the squares of a tiny source do not underflow.
static long double squared(long double complex z) {
    return creall(z) * creall(z) + cimagl(z) * cimagl(z);
}

// Adds one site's |b - M x|^2 and |b|^2 to each field's pair of norms.
static void add_residuals(const oracle_matrix *matrix, oracle_fields b, oracle_fields x, int parity,
                          int64_t n, long double norms[][2]) {
    const int64_t sites = stride(&matrix->lattice, 4) / 2,
                  site = oracle_site(&matrix->lattice, parity, n);
    double complex clover[12][12];
    clover_at(matrix, site, clover);
    for (int k = 0; k < x.count; k++) {
        const oracle_spinor hops =
            oracle_dslash_at(&matrix->lattice, false, x.on[1 - parity] + k * sites, site);
        const oracle_spinor *source = &b.on[parity][k * sites + n],
                            *here = &x.on[parity][k * sites + n];
        for (int i = 0; i < 12; i++) {
            double complex r = source->e[i / 3][i % 3] + matrix->kappa * hops.e[i / 3][i % 3];
            for (int j = 0; j < 12; j++)
                r -= clover[i][j] * here->e[j / 3][j % 3];
            norms[k][0] += squared(r);
            norms[k][1] += squared(source->e[i / 3][i % 3]);
        }
    }
}

void oracle_residual_norms(const oracle_matrix *matrix, oracle_fields b, oracle_fields x,
                           long double norms[][2]) {
    enum { PARTS = 64 }; // Added in order, so the result is the same at any thread count.
    const int64_t first = matrix->lattice.halo_slices * stride(&matrix->lattice, 3),
                  sites = stride(&matrix->lattice, 4) - 2 * first;
    long double parts[PARTS][x.count][2];
    memset(parts, 0, sizeof parts);
#pragma omp parallel for
    for (int part = 0; part < PARTS; part++)
        for (int64_t i = first + sites * part / PARTS; i < first + sites * (part + 1) / PARTS; i++)
            add_residuals(matrix, b, x, (int)(i % 2), i / 2, parts[part]);
    for (int k = 0; k < x.count; k++)
        for (int i = 0; i < 2 * PARTS; i++)
            norms[k][i % 2] = (i < 2 ? 0 : norms[k][i % 2]) + parts[i / 2][k][i % 2];
}

double oracle_worst_residual(long double norms[][2], int parts, int count) {
    double worst = 0;
    for (int k = 0; k < count && !isnan(worst); k++) {
        long double sums[2] = {0, 0};
        for (int i = 0; i < 2 * parts; i++)
            sums[i % 2] += norms[i / 2 * count + k][i % 2];
        const double residual = (double)sqrtl(sums[0] / sums[1]);
        worst = residual <= worst ? worst : residual;
    }
    return worst;
}

double oracle_residual(const oracle_matrix *matrix, oracle_fields b, oracle_fields x) {
    long double norms[x.count][2];
    oracle_residual_norms(matrix, b, x, norms);
    return oracle_worst_residual(norms, 1, x.count);
}

void oracle_correlator(const oracle_lattice *lattice, oracle_fields x, double *correlator) {
    const int64_t sites = stride(lattice, 4) / 2, slice = stride(lattice, 3) / 2;
#pragma omp parallel for
    for (int t = 0; t < lattice->extent[3]; t++) {
        long double sum = 0;
        for (int k = 0; k < 2 * x.count; k++)
            for (int64_t n = t * slice; n < (t + 1) * slice; n++)
                for (int i = 0; i < 12; i++)
                    sum += squared(x.on[k % 2][k / 2 * sites + n].e[i / 3][i % 3]);
        correlator[t] = (double)sum;
    }
}
