// The ranks that share one problem. They stand in a ring, and all must make the same calls.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/base/status.h"

TB_BEGIN_C

typedef struct {
    int rank, size;
    bool reaches_gpu; // Whether the buffers of an exchange may be in a GPU's memory.
    // Gives every rank the `bytes` of each, in their order.
    void (*gather)(const void *own, void *all, size_t bytes);
    // Starts to pass send[0] to the previous rank and send[1] to the next, who each get it in the
    // `receive` of the same number. `bytes` is a multiple of four.
    void (*start_exchange)(void *const send[2], void *const receive[2], size_t bytes);
    void (*finish_exchange)(void);
} tb_communicator;

// That of a problem that one process holds whole. It has no exchange.
extern const tb_communicator tb_single_rank;

// This process's: tb_single_rank, until it joins others.
const tb_communicator *tb_ranks(void);
void tb_join_ranks(const tb_communicator *ranks);

// A new array of each rank's `bytes`, which the caller frees.
void *tb_gather(const tb_communicator *ranks, const void *own, size_t bytes);

// Replaces each value by its sum over the ranks, which has the same bits on all.
void tb_sum_over(const tb_communicator *ranks, double *values, int count);

double tb_max_over(const tb_communicator *ranks, double value);

void tb_wait_for(const tb_communicator *ranks);

TB_END_C
