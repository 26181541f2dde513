#include "reference/blas.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static atomic_int callers;

// It has two buffers for each thread that it was built for, and its own threads each hold one.
static int free_buffers(void) {
    static int buffers;
#pragma omp critical(blas_buffers)
    if (buffers == 0) {
        const char *limit = strstr(openblas_get_config(), "MAX_THREADS=");
        buffers = 2 * (limit ? (int)strtol(limit + strlen("MAX_THREADS="), NULL, 10) : 0);
        buffers = buffers < 50 ? 50 : buffers;
    }
    return buffers - openblas_get_num_threads() - 1;
}

// No build of OpenBLAS is short of buffers for a smaller team.
static bool is_crowded(void) {
    return omp_get_num_threads() > 24;
}

void reference_blas_enter(void) {
    if (!is_crowded())
        return;
    static _Thread_local int threads, room;
    if (threads != openblas_get_num_threads()) {
        threads = openblas_get_num_threads();
        room = free_buffers();
    }
    while (atomic_fetch_add(&callers, 1) >= room) {
        atomic_fetch_sub(&callers, 1);
        sched_yield();
    }
}

void reference_blas_leave(void) {
    if (is_crowded())
        atomic_fetch_sub(&callers, 1);
}
