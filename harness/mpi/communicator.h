// The ranks of MPI_COMM_WORLD. MPI itself ends the job if one of its calls fails.
#pragma once

#include "core/base/communicator.h"

typedef struct {
    tb_communicator all;
    int local_rank, local_size; // Among the ranks of this machine.
} mpi_world;

mpi_world mpi_start(void);

// Replaces the text, which only the first rank has, by a copy on every rank.
void mpi_share_text(char **text);

void mpi_finish(void);
