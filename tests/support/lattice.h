// Fields for the lattice tests. Their memory is the scratch pool's.
#pragma once

#include "core/lattice/field.h"
#include "reference/lattice/oracle.h"
#include "tests/support/device.h"
#include "tests/support/scratch.h"

lattice_gauge test_gauge(const char *kind, const char *volume);

// Normal spinors on `fields` times half the sites.
oracle_spinor *test_spinors(const lattice_gauge *gauge, int fields, uint64_t seed);

// U_mu(x) -> g(x) U_mu(x) g(x + mu)', for a random g that is returned in `frame`.
lattice_gauge test_transformed(const lattice_gauge *gauge, const su3 **frame);

// |a - b| / |b|
double test_distance(const oracle_spinor *a, const oracle_spinor *b, int64_t count);

const lattice_backend *test_lattice_backend(const test_device *device);
