// Links as 18, 12 or 8 numbers (Clark et al., arXiv:0911.3191). The kernels hold the way back.
//
// 12 numbers are the rows a and b; the third row is c = (a x b)*.
// 8 numbers describe the SU(3) matrix with rows (b, a, -c), here renamed (a, b, c): they are
// a2, a3, b1, arg a1 / pi and arg c1 / pi. With N = |a2|^2 + |a3|^2,
//
//     |a1| = sqrt(1 - N)                      |c1| = sqrt(N - |b1|^2)
//     b2 = -(c1* a3* + a1* b1 a2) / N         b3 =  (c1* a2* - a1* b1 a3) / N
//     c2 =  (b1* a3* - a1* c1 a2) / N         c3 = -(b1* a2* + a1* c1 a3) / N
//
// The swap of rows moves the singular point N = 0 away from the unit matrix.
#pragma once

#include "core/lattice/gauge.h"
#include "core/lattice/layout.h"

// Compresses a link to `recon` numbers, and stores them in an array of records.
void lattice_put_link(const lattice_layout *layout, int recon, void *records, int64_t slot,
                      su3 link);

// By how much rebuilding the links magnifies the rounding of their stored numbers.
typedef struct {
    double rms, worst;
} lattice_condition;

lattice_condition lattice_link_condition(const lattice_gauge *gauge, int recon,
                                         tb_precision precision);

// Refuses a field with a link that the format cannot hold.
tb_status lattice_check_compression(const lattice_gauge *gauge, int recon, tb_precision precision);
