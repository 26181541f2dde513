#include "core/base/communicator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

static void gather_alone(const void *own, void *all, size_t bytes) {
    memcpy(all, own, bytes);
}

const tb_communicator tb_single_rank = {.rank = 0, .size = 1, .gather = gather_alone};

static const tb_communicator *joined = &tb_single_rank;

const tb_communicator *tb_ranks(void) {
    return joined;
}

void tb_join_ranks(const tb_communicator *ranks) {
    joined = ranks;
}

void *tb_gather(const tb_communicator *ranks, const void *own, size_t bytes) {
    void *all = tb_resize(NULL, (size_t)ranks->size, bytes);
    ranks->gather(own, all, bytes);
    return all;
}

void tb_sum_over(const tb_communicator *ranks, double *values, int count) {
    if (ranks->size == 1)
        return;
    double *all = tb_gather(ranks, values, (size_t)count * sizeof *values);
    for (int i = 0; i < count * ranks->size; i++)
        values[i % count] = (i < count ? 0 : values[i % count]) + all[i];
    free(all);
}

double tb_max_over(const tb_communicator *ranks, double value) {
    double *all = tb_gather(ranks, &value, sizeof value);
    for (int i = 0; i < ranks->size; i++)
        value = fmax(value, all[i]);
    free(all);
    return value;
}

void tb_wait_for(const tb_communicator *ranks) {
    tb_max_over(ranks, 0);
}
