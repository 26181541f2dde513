// How links and spinors lie in a device's memory.
//
// Sites of one parity are stored in blocks of `lanes` sites: a vector register's worth on a CPU, a
// warp's on a GPU. A record is n numbers for each lane, cut into chunks of `chunk` numbers (the
// last may be shorter), with the lanes of a chunk next to each other:
//
//     [chunk 0: lane 0, lane 1, ...][chunk 1: lane 0, lane 1, ...] ...
//
// A link is one record of 18, 12 or 8 numbers. A spinor block is a record for spins 0 and 1, one
// for spins 2 and 3 and, in 16 bits, a float for each lane: the largest magnitude at that site. A
// 16-bit number v in [-1, 1] is stored as round(32767 v) + 32768.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/precision.h"
#include "core/lattice/geometry.h"

TB_BEGIN_C

enum { LATTICE_FIXED_ONE = 32767, LATTICE_FIXED_ZERO = 32768 };

typedef struct {
    tb_precision precision;
    int lanes, chunk;
    int64_t blocks; // In one parity.
    int width;      // If not 0, a block is no spinor but a coarse site of so many complex floats.
    // For each parity and half index, block x lanes + lane. NULL means the half index itself.
    const int32_t *slots[2];
    const int32_t *sites[2]; // The way back: for each slot, the site. NULL if `slots` is.
} lattice_layout;

// The bytes of one site's spinor: 192, 96 or 52.
size_t lattice_spinor_bytes(tb_precision precision);

static inline int64_t lattice_slot(const lattice_layout *layout, int parity, int64_t half) {
    return layout->slots[parity] ? layout->slots[parity][half] : half;
}

// Rounds `count` numbers into an array of records. In 16 bits they must lie in [-1, 1].
void lattice_put_record(const lattice_layout *layout, void *records, int64_t slot,
                        const double *numbers, int count);

void lattice_put_spinor(const lattice_layout *layout, void *field, int64_t slot,
                        const double spinor[LATTICE_SPINOR_REALS]);
void lattice_get_spinor(const lattice_layout *layout, const void *field, int64_t slot,
                        double spinor[LATTICE_SPINOR_REALS]);

TB_END_C
