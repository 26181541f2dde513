#include "tests/support/lattice.h"

#include <stdlib.h>

#include "core/base/processor.h"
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
    lattice_generate_spinors(seed, fields * gauge->geometry.sites / 2, (double *)spinors);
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

static test_device_name names[] = {{"oracle"}, {"plain"}, {"avx2"}, {"avx512"}, {"gpu"}};

struct criterion_test_params test_devices(void) {
    return cr_make_param_array(test_device_name, names, TB_COUNT(names));
}

struct criterion_test_params test_back_ends(void) {
    return cr_make_param_array(test_device_name, names + 1, TB_COUNT(names) - 1);
}

static void open_gpu(test_device *device) {
    if (gpu_open(0) != TB_OK) {
        cr_assert_null(getenv("TWINBENCH_REQUIRE_GPU"), "%s", tb_reason());
        cr_skip_test("%s", tb_reason());
    }
    device->backend = GPU_ONLY(lattice_gpu_backend);
    device->device.memory = gpu_memory();
    device->context.device = &device->device;
    device->context.stream = gpu_stream();
}

void test_device_open(test_device *device, const char *name) {
    *device = (test_device){.context = {.host = &device->host, .device = &device->host}};
    if (strcmp(name, "gpu") == 0) {
        open_gpu(device);
    } else if (strcmp(name, "oracle") != 0) {
        setenv("TWINBENCH_SIMD", name, 1);
        if (strcmp(tb_simd_name(tb_simd_allowed()), name) != 0)
            cr_skip_test("this processor has no %s", name);
        device->backend = &lattice_cpu_backend;
    }
}

void test_device_close(test_device *device) {
    tb_pool_release(&device->device);
    tb_pool_release(&device->host);
}
