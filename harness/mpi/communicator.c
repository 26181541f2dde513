#include "harness/mpi/communicator.h"

#include <mpi.h>
#include <string.h>
#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include "core/base/memory.h"

static struct {
    int rank, size;
    MPI_Request requests[4];
} ring;

static void gather(const void *own, void *all, size_t bytes) {
    MPI_Allgather(own, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

// The tags tell the two messages apart where both neighbours are the same rank.
static void start_exchange(void *const send[2], void *const receive[2], size_t bytes) {
    const int neighbours[2] = {(ring.rank + ring.size - 1) % ring.size,
                               (ring.rank + 1) % ring.size},
              words = (int)(bytes / 4);
    for (int way = 0; way < 2; way++)
        MPI_Irecv(receive[way], words, MPI_UINT32_T, neighbours[!way], way, MPI_COMM_WORLD,
                  &ring.requests[way]);
    for (int way = 0; way < 2; way++)
        MPI_Isend(send[way], words, MPI_UINT32_T, neighbours[way], way, MPI_COMM_WORLD,
                  &ring.requests[2 + way]);
}

static void finish_exchange(void) {
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): start_exchange made the requests.
    MPI_Waitall(TB_COUNT(ring.requests), ring.requests, MPI_STATUSES_IGNORE);
}

static bool is_cuda_aware(void) {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support();
#else
    return false;
#endif
}

mpi_world mpi_start(void) {
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &ring.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ring.size);
    mpi_world world = {
        .all = {ring.rank, ring.size, is_cuda_aware(), gather, start_exchange, finish_exchange}};
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &world.local_rank);
    MPI_Comm_size(machine, &world.local_size);
    MPI_Comm_free(&machine);
    return world;
}

void mpi_share_text(char **text) {
    int size = *text ? (int)strlen(*text) + 1 : 0;
    MPI_Bcast(&size, 1, MPI_INT, 0, MPI_COMM_WORLD);
    *text = tb_resize(*text, (size_t)size, 1);
    MPI_Bcast(*text, size, MPI_CHAR, 0, MPI_COMM_WORLD);
}

void mpi_finish(void) {
    MPI_Finalize();
}
