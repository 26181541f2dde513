// The problems of the machine suite. Each input is one random tile, repeated to fill a buffer of
// any size, and each output is the mean of its buffer's tiles. So gigabytes are checked whole, and
// only a tile is ever stored or moved.
#pragma once

#include <stdint.h>

#include "core/base/context.h"
#include "core/base/precision.h"

TB_BEGIN_C

enum { MACHINE_TILE_SIDE = 64, MACHINE_TILE = MACHINE_TILE_SIDE * MACHINE_TILE_SIDE };

// A chain is x <- slope x + intercept, for two floats. Every step shows in its end. The intercept
// has few bits, so that without FMA its sum does not round the same way each time.
enum { MACHINE_CHAIN_STEPS = 4096 };
#define MACHINE_SLOPE (1 - 0x1.358p-12)
#define MACHINE_INTERCEPT 0x1.24p-10

// The factor s in the triad out = a + s b.
#define MACHINE_TRIAD_FACTOR 3.0

typedef enum {
    MACHINE_READ,  // out = the sum of a
    MACHINE_COPY,  // out = a
    MACHINE_TRIAD, // out = a + s b
    MACHINE_FMA,   // out = the ends of the chains that start at a
    MACHINE_GEMM,  // out = a b, for square matrices
} machine_kernel;

// A row-major matrix of `down` x `across` tiles on a device.
typedef struct {
    tb_precision precision;
    int64_t down, across;
    void *data;
} machine_buffer;

typedef struct {
    machine_kernel kernel;
    machine_buffer a, b, out; // For MACHINE_READ, `out` is one tile of partial sums.
} machine_task;

static inline int64_t machine_length(const machine_buffer *buffer) {
    return buffer->down * buffer->across * MACHINE_TILE;
}

// What reference/ and gpu/ each provide. Tiles are MACHINE_TILE doubles on the host.
typedef struct {
    tb_status (*fill)(const tb_context *context, const double *tile, const machine_buffer *buffer);
    tb_status (*add_tiles)(const tb_context *context, const machine_buffer *buffer, double *sum);
    tb_status (*run)(const tb_context *context, const machine_task *task);
} machine_backend;

TB_END_C
