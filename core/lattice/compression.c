#include "core/lattice/compression.h"

#include <string.h>

void lattice_put_link(const lattice_layout *layout, int recon, void *records, int64_t slot,
                      su3 link) {
    double numbers[LATTICE_LINK_REALS];
    if (recon == 8) {
        const double complex kept[] = {link.e[1][1], link.e[1][2], link.e[0][0]};
        memcpy(numbers, kept, sizeof kept);
        numbers[6] = carg(link.e[1][0]) / M_PI;
        numbers[7] = carg(-link.e[2][0]) / M_PI;
    } else {
        memcpy(numbers, link.e, sizeof numbers);
    }
    lattice_put_record(layout, records, slot, numbers, recon);
}

// An error u in the stored numbers moves the rebuilt ones by u (1 / |a1| + 1 / |c1|). Each square
// root limits its own term to about sqrt(u), except near N = 0. The unit matrix is stored exactly.
static double eight_number_condition(su3 link, double u) {
    if (su3_distance(link, su3_identity) == 0)
        return 1;
    const double n = su3_abs2(link.e[1][1]) + su3_abs2(link.e[1][2]);
    return 1 / sqrt(su3_abs2(link.e[1][0]) + u) + 1 / sqrt(su3_abs2(link.e[2][0]) + u * sqrt(n));
}

lattice_condition lattice_link_condition(const lattice_gauge *gauge, int recon,
                                         tb_precision precision) {
    if (recon != 8)
        return (lattice_condition){1, 1};
    const double u = tb_unit_roundoff(precision);
    const int64_t sites = gauge->geometry.sites;
    double squares = 0, worst = 0;
#pragma omp parallel for schedule(static) reduction(+ : squares) reduction(max : worst)
    for (int64_t site = 0; site < sites; site++) {
        const lattice_point point = lattice_point_of(&gauge->geometry, site);
        for (int mu = 0; mu < LATTICE_DIMENSIONS; mu++) {
            const double condition = eight_number_condition(lattice_link(gauge, point, mu), u);
            squares += condition * condition;
            worst = fmax(worst, condition);
        }
    }
    return (lattice_condition){sqrt(squares / (double)(sites * LATTICE_DIMENSIONS)), worst};
}

tb_status lattice_check_compression(const lattice_gauge *gauge, int recon, tb_precision precision) {
    const double max_error = 0.03;
    if (lattice_link_condition(gauge, recon, precision).worst * tb_unit_roundoff(precision) >
        max_error)
        return TB_FAIL(
            TB_UNSUPPORTED,
            "a link has |U_21| too near 1, where 8 numbers cannot describe it; use --recon 12");
    return TB_OK;
}
