#include "reference/machine/backend.h"

#include <omp.h>

#include "core/base/processor.h"
#include "reference/blas.h"
#include "reference/machine/kernels.h"

enum { SIDE = MACHINE_TILE_SIDE };

static tb_status fill(const tb_context *context, const double *tile, const machine_buffer *buffer) {
#pragma omp parallel for schedule(static)
    for (int64_t run = 0; run < machine_length(buffer) / SIDE; run++) {
        const double *row = tile + run / buffer->across % SIDE * SIDE;
        for (int i = 0; i < SIDE; i++) {
            if (buffer->precision == TB_DOUBLE)
                ((double *)buffer->data)[run * SIDE + i] = row[i];
            else
                ((float *)buffer->data)[run * SIDE + i] = (float)row[i];
        }
    }
    return TB_OK;
}

static tb_status add_tiles(const tb_context *context, const machine_buffer *buffer, double *sum) {
#pragma omp parallel for schedule(static)
    for (int row = 0; row < SIDE; row++) {
        long double totals[SIDE] = {0};
        for (int64_t tile = 0; tile < buffer->down * buffer->across; tile++) {
            const int64_t first =
                ((tile / buffer->across * SIDE + row) * buffer->across + tile % buffer->across) *
                SIDE;
            for (int i = 0; i < SIDE; i++)
                totals[i] += buffer->precision == TB_DOUBLE
                                 ? ((const double *)buffer->data)[first + i]
                                 : ((const float *)buffer->data)[first + i];
        }
        for (int i = 0; i < SIDE; i++)
            sum[row * SIDE + i] = (double)totals[i];
    }
    return TB_OK;
}

static void multiply_rows(const machine_task *task, int64_t first, int64_t end) {
    const blasint n = (blasint)(task->a.down * SIDE), rows = (blasint)(end - first);
    if (task->a.precision == TB_DOUBLE)
        REFERENCE_BLAS(cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, n, n, 1,
                                   (double *)task->a.data + first * n, n, task->b.data, n, 0,
                                   (double *)task->out.data + first * n, n));
    else
        REFERENCE_BLAS(cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, n, n, 1,
                                   (float *)task->a.data + first * n, n, task->b.data, n, 0,
                                   (float *)task->out.data + first * n, n));
}

// OpenBLAS is built for a limited number of threads, 64 in Debian. Beyond it, each of ours takes
// rows.
static void multiply(const machine_task *task) {
    const int64_t rows = task->a.down * SIDE;
    const int threads = omp_get_max_threads();
    if (openblas_get_num_threads() >= threads) {
        multiply_rows(task, 0, rows);
        return;
    }
    const int blas_threads = reference_blas_step_aside();
#pragma omp parallel for schedule(static)
    for (int i = 0; i < threads; i++)
        multiply_rows(task, rows * i / threads, rows * (i + 1) / threads);
    reference_blas_resume(blas_threads);
}

static tb_status run(const tb_context *context, const machine_task *task) {
    static machine_cpu_kernels *const instances[TB_SIMD_LEVELS][2] = {
        {machine_run_plain_64, machine_run_plain_32},
#ifdef __x86_64__
        {machine_run_avx2_64, machine_run_avx2_32},
        {machine_run_avx512_64, machine_run_avx512_32},
#endif
    };
    if (task->kernel == MACHINE_GEMM)
        multiply(task);
    else
        instances[tb_simd_allowed()][task->a.precision](task);
    return TB_OK;
}

const machine_backend machine_cpu_backend = {.fill = fill, .add_tiles = add_tiles, .run = run};
