// Fields and devices for the lattice tests. Their memory is the scratch pool's.
#pragma once

#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include "core/lattice/field.h"
#include "reference/lattice/oracle.h"
#include "tests/support/scratch.h"

lattice_gauge test_gauge(const char *kind, const char *volume);

// Normal spinors on `fields` times half the sites.
oracle_spinor *test_spinors(const lattice_gauge *gauge, int fields, uint64_t seed);

// U_mu(x) -> g(x) U_mu(x) g(x + mu)', for a random g that is returned in `frame`.
lattice_gauge test_transformed(const lattice_gauge *gauge, const su3 **frame);

// |a - b| / |b|
double test_distance(const oracle_spinor *a, const oracle_spinor *b, int64_t count);

typedef struct {
    const lattice_backend *backend; // NULL stands for the oracle.
    tb_pool host, device;
    tb_context context;
} test_device;

typedef struct {
    char name[8];
} test_device_name;

// Parameters for a test: every device, or every one but the oracle.
struct criterion_test_params test_devices(void);
struct criterion_test_params test_back_ends(void);

// "oracle", "gpu", or a level of TB_SIMD_NAMES. Skips the test where the machine has no such
// device; with TWINBENCH_REQUIRE_GPU set, a missing GPU fails it.
void test_device_open(test_device *device, const char *name);
void test_device_close(test_device *device);
