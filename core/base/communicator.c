#include "core/base/communicator.h"

static void sum_alone(const tb_communicator *self, double *values, int count) {}

const tb_communicator tb_single_rank = {.rank = 0, .size = 1, .sum = sum_alone};
