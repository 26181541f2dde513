// What each kernel of the machine suite makes of one tile, in closed form or in long double.
#pragma once

#include "core/machine/tiles.h"

// `out` is one number for MACHINE_READ, and a tile otherwise.
void machine_oracle(machine_kernel kernel, const double *a, const double *b, double *out);
