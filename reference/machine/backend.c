#include "reference/machine/backend.h"

#include <cblas.h>

#include "core/base/processor.h"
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

static void multiply(const machine_task *task) {
    const blasint n = (blasint)(task->a.down * SIDE);
    if (task->a.precision == TB_DOUBLE)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, task->a.data, n,
                    task->b.data, n, 0, task->out.data, n);
    else
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, task->a.data, n,
                    task->b.data, n, 0, task->out.data, n);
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
