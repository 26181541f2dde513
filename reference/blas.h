// For calling BLAS from our own threads, which OpenBLAS's pthread flavour cannot notice by itself.
#pragma once

#include <cblas.h>

// Around each call. OpenBLAS has a limited number of buffers, and may crash when they run out.
#define REFERENCE_BLAS(call) (reference_blas_enter(), (call), reference_blas_leave())

void reference_blas_enter(void);
void reference_blas_leave(void);

// Returns what to pass to reference_blas_resume.
static inline int reference_blas_step_aside(void) {
    const int threads = openblas_get_parallel() == OPENBLAS_THREAD ? openblas_get_num_threads() : 1;
    if (threads > 1)
        openblas_set_num_threads(1);
    return threads;
}

static inline void reference_blas_resume(int threads) {
    if (threads > 1)
        openblas_set_num_threads(threads);
}
