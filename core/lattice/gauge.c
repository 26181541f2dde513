#include "core/lattice/gauge.h"

su3 lattice_link(const lattice_gauge *gauge, lattice_point point, int mu) {
    const lattice_geometry *geometry = &gauge->geometry;
    const su3 link = *lattice_stored_link(gauge, point, mu);
    if (!gauge->temporal_frame)
        return link;
    if (mu == LATTICE_T && point.x[mu] != geometry->extent[mu] - 1)
        return su3_identity;
    const su3 here = gauge->temporal_frame[lattice_site_at(geometry, point)];
    const su3 there =
        gauge->temporal_frame[lattice_site_at(geometry, lattice_moved(geometry, point, mu, 1))];
    return su3_reunitarised(su3_product(su3_product(here, link), su3_adjoint(there)));
}

su3 lattice_link_before(const lattice_gauge *gauge, lattice_point point, int mu) {
    if (gauge->entering && mu == LATTICE_T && point.x[mu] == 0)
        return gauge->entering[lattice_site_at(&gauge->geometry, point)];
    return lattice_link(gauge, lattice_moved(&gauge->geometry, point, mu, -1), mu);
}

// U_mu(x) U_nu(x + mu)
static su3 corner(const lattice_gauge *gauge, lattice_point point, int mu, int nu) {
    const lattice_point next = lattice_next_point(gauge, point, mu, 1);
    return su3_product(*lattice_stored_link(gauge, point, mu),
                       *lattice_stored_link(gauge, next, nu));
}

// Adds the site's six plaquettes to sums[0] and its four links to sums[1], as real traces.
static void add_traces(const lattice_gauge *gauge, lattice_point point, double sums[2]) {
    for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
        sums[1] += su3_real_trace(*lattice_stored_link(gauge, point, mu));
        for (int nu = 0; nu < mu; nu++)
            sums[0] += su3_real_trace(su3_product(corner(gauge, point, mu, nu),
                                                  su3_adjoint(corner(gauge, point, nu, mu))));
    }
}

lattice_observables lattice_measure(const lattice_gauge *gauge) {
    enum { PARTS = 1024 };
    const lattice_geometry *geometry = &gauge->geometry;
    double parts[PARTS][2] = {{0}};
#pragma omp parallel for schedule(static)
    for (int part = 0; part < PARTS; part++)
        for (int64_t site = geometry->sites * part / PARTS;
             site < geometry->sites * (part + 1) / PARTS; site++)
            add_traces(gauge, lattice_point_of(geometry, site), parts[part]);
    double sums[3] = {0, 0, (double)geometry->sites};
    for (int part = 0; part < PARTS; part++) {
        sums[0] += parts[part][0];
        sums[1] += parts[part][1];
    }
    tb_sum_over(geometry->communicator, sums, 3);
    return (lattice_observables){.plaquette = sums[0] / (3 * 6 * sums[2]),
                                 .link_trace = sums[1] / (3 * 4 * sums[2])};
}

static double distance_from_su3(su3 link) {
    const double distance = su3_distance(link, su3_reunitarised(link));
    return isnan(distance) ? INFINITY : distance;
}

double lattice_unitarity_error(const lattice_gauge *gauge, int64_t *worst_link) {
    double worst = 0;
    *worst_link = 0;
#pragma omp parallel
    {
        double own = 0;
        int64_t own_link = 0;
#pragma omp for schedule(static) nowait
        for (int64_t i = 0; i < gauge->geometry.sites * LATTICE_DIMENSIONS; i++) {
            const double distance = distance_from_su3(gauge->links[i]);
            if (distance > own) {
                own = distance;
                own_link = i;
            }
        }
#pragma omp critical
        if (own > worst || (own == worst && own_link < *worst_link)) {
            worst = own;
            *worst_link = own_link;
        }
    }
    return worst;
}

void lattice_reunitarise(const lattice_gauge *gauge) {
#pragma omp parallel for schedule(static)
    for (int64_t i = 0; i < gauge->geometry.sites * LATTICE_DIMENSIONS; i++)
        gauge->links[i] = su3_reunitarised(gauge->links[i]);
}

// g(t = 0) = 1 and g(t + 1) = g(t) U_t(t), kept unitary so that rounding does not pile up.
tb_status lattice_fix_temporal_gauge(lattice_gauge *gauge, tb_pool *pool) {
    const int64_t sites = gauge->geometry.sites, slice = sites / gauge->geometry.extent[LATTICE_T];
    su3 *frame = NULL;
    TB_TRY(tb_pool_take(pool, sites, sizeof *frame, &frame));
#pragma omp parallel for schedule(static)
    for (int64_t first = 0; first < slice; first++) {
        frame[first] = su3_identity;
        for (int64_t site = first; site + slice < sites; site += slice)
            frame[site + slice] = su3_reunitarised(
                su3_product(frame[site], gauge->links[site * LATTICE_DIMENSIONS + LATTICE_T]));
    }
    gauge->temporal_frame = frame;
    return TB_OK;
}
