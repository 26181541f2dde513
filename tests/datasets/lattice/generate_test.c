#include <omp.h>

#include "datasets/lattice/generate.h"
#include "datasets/lattice/heat_bath.h"
#include "tests/support/lattice.h"

TestSuite(generate, .init = scratch_enter, .fini = scratch_leave);

static double mean_plaquette(const char *volume, double beta, int skipped, int counted) {
    const lattice_gauge gauge = test_gauge("unit", volume);
    double sum = 0;
    for (int i = 0; i < skipped + counted; i++) {
        lattice_update(&gauge, beta, 5, (uint32_t)i);
        sum += i < skipped ? 0 : lattice_measure(&gauge).plaquette;
    }
    return sum / counted;
}

// 0.5937 is the value for a large lattice (Boyd et al., hep-lat/9602007); 6^4 lies 0.001 above it.
Test(generate, the_heat_bath_gives_the_known_plaquette_at_beta_6) {
    cr_assert_float_eq(mean_plaquette("6", 6, 15, 25), 0.5937, 0.004);
}

// The strong-coupling series starts beta / 18 + beta^2 / 216.
Test(generate, the_heat_bath_follows_the_strong_coupling_series) {
    cr_assert_float_eq(mean_plaquette("4", 1, 5, 40), 1.0 / 18 + 1.0 / 216, 0.004);
}

// The mean of |tr U|^2 over the Haar measure is 1.
Test(generate, random_links_follow_the_haar_measure) {
    const lattice_gauge gauge = test_gauge("random", "8");
    int64_t worst = 0;
    double sum = 0;
    for (const su3 *u = gauge.links; u < gauge.links + 16384; u++)
        sum += su3_abs2(u->e[0][0] + u->e[1][1] + u->e[2][2]);
    cr_assert_float_eq(sum / 16384, 1, 0.04);
    cr_assert_lt(lattice_unitarity_error(&gauge, &worst), 2e-15);
}

Test(generate, a_quenched_field_is_the_same_at_any_thread_count_and_from_the_cache) {
    const char *cached = "quenched1-2x2x2x4-beta6-seed1.nersc";
    omp_set_num_threads(1);
    const lattice_gauge first = test_gauge("quenched", "2x2x2x4"),
                        from_cache = test_gauge("quenched", "2x2x2x4");
    size_t size = 0;
    char *bytes = scratch_read(cached, &size);
    bytes[size - 100] ^= 1;
    scratch_write(cached, bytes, size);
    omp_set_num_threads(2);
    const lattice_gauge again = test_gauge("quenched", "2x2x2x4");
    for (int i = 0; i < 128; i++)
        cr_assert_eq(su3_distance(first.links[i], from_cache.links[i]) +
                         su3_distance(first.links[i], again.links[i]),
                     0);
    cr_assert_neq(scratch_read(cached, NULL)[size - 100], bytes[size - 100],
                  "the damaged cache was not replaced");
}
