// The inverse of a small dense matrix, on the host.
#pragma once

#include <complex.h>
#include <stdbool.h>

// In place, for `order` rows of that many entries. Returns false if it is singular.
bool lattice_invert(double complex *matrix, int order);
