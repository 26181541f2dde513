#include "tests/support/lattice.h"

#include "datasets/lattice/generate.h"
#include "gpu/lattice/backend.h"
#include "gpu/runtime/device.h"
#include "reference/lattice/backend.h"

static lattice_gauge generated(const char *kind, lattice_geometry geometry, uint64_t seed) {
    const lattice_gauge gauge = {
        .geometry = geometry,
        .links = scratch_take(geometry.sites * LATTICE_DIMENSIONS, sizeof(su3))};
    assert_ok(lattice_generate_gauge(kind, 6, seed, &gauge));
    return gauge;
}

lattice_gauge test_gauge(const char *kind, const char *volume) {
    lattice_geometry geometry;
    assert_ok(lattice_geometry_parse(volume, &geometry));
    return generated(kind, geometry, 1);
}

oracle_spinor *test_spinors(const lattice_gauge *gauge, int fields, uint64_t seed) {
    oracle_spinor *spinors = scratch_take(fields * gauge->geometry.sites / 2, sizeof *spinors);
    lattice_generate_spinors(seed, &gauge->geometry, fields, (double *)spinors);
    return spinors;
}

lattice_gauge test_transformed(const lattice_gauge *gauge, const su3 **frame) {
    const lattice_geometry *geometry = &gauge->geometry;
    const lattice_gauge result = generated("unit", *geometry, 0);
    const su3 *g = *frame = generated("random", *geometry, 99).links;
    for (int64_t i = 0; i < geometry->sites * LATTICE_DIMENSIONS; i++) {
        const int64_t site = i / LATTICE_DIMENSIONS;
        const lattice_point next = lattice_moved(geometry, lattice_point_of(geometry, site),
                                                 (int)(i % LATTICE_DIMENSIONS), 1);
        result.links[i] = su3_product(su3_product(g[site], gauge->links[i]),
                                      su3_adjoint(g[lattice_site_at(geometry, next)]));
    }
    return result;
}

double test_distance(const oracle_spinor *a, const oracle_spinor *b, int64_t count) {
    double difference = 0, norm = 0;
    for (int64_t i = 0; i < 12 * count; i++) {
        difference += su3_abs2(a[i / 12].e[i % 12 / 3][i % 3] - b[i / 12].e[i % 12 / 3][i % 3]);
        norm += su3_abs2(b[i / 12].e[i % 12 / 3][i % 3]);
    }
    return sqrt(difference / norm);
}

const lattice_backend *test_lattice_backend(const test_device *device) {
    return device->is_gpu ? GPU_ONLY(lattice_gpu_backend) : &lattice_cpu_backend;
}
