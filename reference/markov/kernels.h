// The instances of kernels_tmpl.c. `values` is the table of the matrix's values, in their
// precision.
#pragma once

#include "reference/markov/patches.h"

// Those that write rows return the greatest change, as its bits in a double, so that NaN is
// greatest.
typedef struct {
    markov_patch_shape shape;
    uint64_t (*sweep_tile)(const markov_patches *patches, const void *values, int64_t tile,
                           const markov_sweep *sweep);
    uint64_t (*sweep_by_walking)(const markov_layout *layout, const void *values,
                                 const markov_sweep *sweep);
    // `cursors` has room for the instances of any block row.
    uint64_t (*sweep_successively)(const markov_layout *layout, const void *values,
                                   int64_t *cursors, const markov_sweep *sweep);
    void (*bound_quotients)(const markov_quotients *quotients);
} markov_kernels;

extern const markov_kernels markov_kernels_plain_64, markov_kernels_plain_32,
    markov_kernels_avx2_64, markov_kernels_avx2_32, markov_kernels_avx512_64,
    markov_kernels_avx512_32;
