// A link is updated in three SU(2) subgroups in turn (Cabibbo and Marinari, 1982).
#include "datasets/lattice/heat_bath.h"

#include "core/base/random.h"

enum { OVER_RELAXATION_SWEEPS = 4 };

// The matrix (a, b; -b*, a*).
typedef struct {
    double complex a, b;
} su2;

static su2 su2_product(su2 x, su2 y) {
    return (su2){x.a * y.a - x.b * conj(y.b), x.a * y.b + x.b * conj(y.a)};
}

// The sum S for which the link's plaquettes add up to Re tr U_mu(x) S.
static su3 staples(const lattice_gauge *gauge, lattice_point x, int mu) {
    const lattice_geometry *geometry = &gauge->geometry;
    const lattice_point ahead = lattice_moved(geometry, x, mu, 1);
    su3 sum = {{{0}}};
    for (int nu = 0; nu < LATTICE_DIMENSIONS; nu++) {
        if (nu == mu)
            continue;
        const lattice_point above = lattice_moved(geometry, x, nu, 1),
                            below = lattice_moved(geometry, x, nu, -1);
        const su3 up =
            su3_product(*lattice_stored_link(gauge, x, nu), *lattice_stored_link(gauge, above, mu));
        const su3 down =
            su3_product(*lattice_stored_link(gauge, below, mu),
                        *lattice_stored_link(gauge, lattice_moved(geometry, ahead, nu, -1), nu));
        sum = su3_sum(sum, su3_product(*lattice_stored_link(gauge, ahead, nu), su3_adjoint(up)));
        sum = su3_sum(sum, su3_product(su3_adjoint(down), *lattice_stored_link(gauge, below, nu)));
    }
    return sum;
}

// Draws x from sqrt(1 - x^2) exp(alpha x): by Kennedy and Pendleton's method (1985), or by
// Creutz's (1980) where alpha is small and theirs would seldom accept.
static double draw_half_trace(double alpha, tb_random *random) {
    for (;;) {
        const double accept = tb_random_uniform(random), u = tb_random_uniform(random);
        if (alpha < 2) {
            const double x = alpha > 1e-9 ? 1 + log1p(u * expm1(-2 * alpha)) / alpha : 1 - 2 * u;
            if (accept * accept <= 1 - x * x)
                return x;
            continue;
        }
        const double cosine = cos(2 * M_PI * tb_random_uniform(random));
        const double gap = -(log(u) + cosine * cosine * log(tb_random_uniform(random))) / alpha;
        if (accept * accept <= 1 - gap / 2)
            return 1 - gap;
    }
}

static su2 draw_su2(double alpha, tb_random *random) {
    const double x = draw_half_trace(alpha, random), radius = sqrt(1 - x * x);
    const double height = 2 * tb_random_uniform(random) - 1,
                 angle = 2 * M_PI * tb_random_uniform(random);
    return (su2){x + I * (radius * height),
                 radius * sqrt(1 - height * height) * (cos(angle) + I * sin(angle))};
}

static void rotate_rows(su3 *m, int i, int j, su2 r) {
    for (int k = 0; k < 3; k++) {
        const double complex top = m->e[i][k], bottom = m->e[j][k];
        m->e[i][k] = r.a * top + r.b * bottom;
        m->e[j][k] = conj(r.a) * bottom - conj(r.b) * top;
    }
}

// A heat-bath step, or without `random` a reflection that keeps the action.
static su3 updated_link(su3 link, su3 staple_sum, double beta, tb_random *random) {
    su3 w = su3_product(link, staple_sum);
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3;
        // The subgroup's part of W is strength x v', for an SU(2) matrix v.
        const double complex a = conj(w.e[i][i]) + w.e[j][j], b = conj(w.e[j][i]) - w.e[i][j];
        const double twice_strength = sqrt(su3_abs2(a) + su3_abs2(b));
        const su2 v = twice_strength > 0 ? (su2){a * (1 / twice_strength), b * (1 / twice_strength)}
                                         : (su2){1, 0};
        const su2 rotation =
            su2_product(random ? draw_su2(beta * twice_strength / 3, random) : v, v);
        rotate_rows(&link, i, j, rotation);
        rotate_rows(&w, i, j, rotation);
    }
    return random ? su3_reunitarised(link) : link;
}

// Links of one direction and parity share no plaquette, so they can be updated at once.
static void sweep(const lattice_gauge *gauge, double beta, const uint64_t *seed, uint32_t purpose) {
    const lattice_geometry *geometry = &gauge->geometry;
    for (int pass = 0; pass < 2 * LATTICE_DIMENSIONS; pass++) {
        const int mu = pass / 2, parity = pass % 2;
#pragma omp parallel for schedule(static)
        for (int64_t half = 0; half < geometry->sites / 2; half++) {
            const int64_t site = lattice_site_of(geometry, parity, half),
                          index = site * LATTICE_DIMENSIONS + mu;
            tb_random random = tb_random_stream(seed ? *seed : 0, purpose, (uint64_t)index);
            gauge->links[index] = updated_link(gauge->links[index],
                                               staples(gauge, lattice_point_of(geometry, site), mu),
                                               beta, seed ? &random : NULL);
        }
    }
}

void lattice_update(const lattice_gauge *gauge, double beta, uint64_t seed, uint32_t purpose) {
    sweep(gauge, beta, &seed, purpose);
    for (int i = 0; i < OVER_RELAXATION_SWEEPS; i++)
        sweep(gauge, beta, NULL, purpose);
}
