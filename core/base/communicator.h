// The ranks that share one problem.
#pragma once

typedef struct tb_communicator {
    int rank, size;
    // Replaces each value by its sum over the ranks.
    void (*sum)(const struct tb_communicator *self, double *values, int count);
} tb_communicator;

// The communicator of a problem that one process holds whole.
extern const tb_communicator tb_single_rank;
