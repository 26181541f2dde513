#include "reference/circuit/backend.h"

#include <omp.h>

#include "core/base/processor.h"
#include "reference/blas.h"
#include "reference/circuit/kernels.h"

static const circuit_cpu_kernels *kernels_of(const circuit_job *job) {
    static const circuit_cpu_kernels *const instances[TB_SIMD_LEVELS][2] = {
        {&circuit_kernels_plain_64, &circuit_kernels_plain_32},
#ifdef __x86_64__
        {&circuit_kernels_avx2_64, &circuit_kernels_avx2_32},
        {&circuit_kernels_avx512_64, &circuit_kernels_avx512_32},
#endif
    };
    return instances[tb_simd_allowed()][job->real];
}

static tb_status copy(const tb_context *context, void *to, const void *from, size_t bytes) {
    return tb_host_memory.copy(to, from, bytes);
}

static tb_status clear(const tb_context *context, void *data, size_t bytes) {
    return tb_host_memory.fill(data, 0, bytes);
}

static tb_status gather(const tb_context *context, const circuit_job *job,
                        const circuit_gathering *work) {
    kernels_of(job)->gather(job, work);
    return TB_OK;
}

typedef struct {
    int first, count;
} band;

// Band `index` of `bands`, in whole eights but for the last.
static band band_of(int length, int bands, int index) {
    const int64_t eights = (length + 7) / 8, first = 8 * (eights * index / bands),
                  end = 8 * (eights * (index + 1) / bands);
    return (band){(int)first, (int)((end < length ? end : length) - first)};
}

static void multiply_tile(const circuit_job *job, const circuit_multiplication *call, int i,
                          band rows, band columns) {
    const size_t bytes = tb_precision_bytes(job->real);
    const int a_stride = call->transposes_a ? call->m : call->k,
              b_stride = call->transposes_b ? call->k : call->n;
    const void *a =
        (char *)call->pointers[i] + rows.first * bytes * (call->transposes_a ? 1 : a_stride);
    const void *b = (char *)call->pointers[call->count + i] +
                    columns.first * bytes * (call->transposes_b ? b_stride : 1);
    void *c = (char *)call->pointers[2 * call->count + i] +
              (rows.first * (size_t)call->n + columns.first) * bytes;
    const enum CBLAS_TRANSPOSE of_a = call->transposes_a ? CblasTrans : CblasNoTrans,
                               of_b = call->transposes_b ? CblasTrans : CblasNoTrans;
    if (job->real == TB_DOUBLE)
        REFERENCE_BLAS(cblas_dgemm(CblasRowMajor, of_a, of_b, rows.count, columns.count, call->k, 1,
                                   a, a_stride, b, b_stride, call->accumulates, c, call->n));
    else
        REFERENCE_BLAS(cblas_sgemm(CblasRowMajor, of_a, of_b, rows.count, columns.count, call->k, 1,
                                   a, a_stride, b, b_stride, call->accumulates, c, call->n));
}

// The divisor of `tiles` that makes them squarest, so that each thread packs the least.
static int row_bands_for(const circuit_multiplication *call, int tiles) {
    int best = 1;
    for (int bands = 2; bands <= tiles; bands++)
        if (tiles % bands == 0 && (double)call->m / bands + (double)call->n * bands / tiles <=
                                      (double)call->m / best + (double)call->n * best / tiles)
            best = bands;
    return best;
}

// Threads take whole products if there are plenty, and otherwise tiles of each.
static tb_status multiply(const tb_context *context, const circuit_job *job,
                          const circuit_multiplication *call) {
    const int threads = omp_get_max_threads(), tiles = call->count >= 4 * threads ? 1 : threads;
    const int row_bands = row_bands_for(call, tiles), column_bands = tiles / row_bands;
    const int blas_threads = reference_blas_step_aside();
#pragma omp parallel for collapse(2) schedule(static)
    for (int i = 0; i < call->count; i++)
        for (int tile = 0; tile < tiles; tile++)
            multiply_tile(job, call, i, band_of(call->m, row_bands, tile / column_bands),
                          band_of(call->n, column_bands, tile % column_bands));
    reference_blas_resume(blas_threads);
    return TB_OK;
}

static tb_status read_root(const tb_context *context, const circuit_job *job,
                           const circuit_root *root) {
    kernels_of(job)->read_root(job, root);
    return TB_OK;
}

static tb_status collect(const tb_context *context, const circuit_job *job,
                         const circuit_collection *work) {
    kernels_of(job)->collect(job, work);
    return TB_OK;
}

static tb_status count(const tb_context *context, const circuit_job *job,
                       const circuit_counting *work) {
    kernels_of(job)->count(job, work);
    return TB_OK;
}

static tb_status check_values(const tb_context *context, const circuit_job *job,
                              const circuit_value_check *work) {
    kernels_of(job)->check_values(job, work);
    return TB_OK;
}

typedef struct {
    int threads;
    char *memory;
} node_memory;

static tb_status open_nodes(const tb_context *context, const circuit_job *job,
                            const circuit_node_plan *plan, void **memory) {
    TB_TRY(tb_pool_take(context->host, 1, sizeof(node_memory), memory));
    node_memory *own = *memory;
    own->threads = omp_get_max_threads();
    return tb_pool_take(context->host, own->threads, kernels_of(job)->node_bytes(job, plan),
                        &own->memory);
}

static tb_status pass_nodes(const tb_context *context, const circuit_job *job,
                            const circuit_node_plan *plan, void *memory, bool backward) {
    const node_memory *own = memory;
    tb_mark(context, "all_layers");
    kernels_of(job)->pass_nodes(job, plan, own->memory, own->threads, backward);
    return TB_OK;
}

static tb_status weigh_flows(const tb_context *context, const circuit_job *job) {
    kernels_of(job)->weigh_flows(job);
    return TB_OK;
}

static tb_status share_missing(const tb_context *context, const circuit_job *job) {
    kernels_of(job)->share_missing(job);
    return TB_OK;
}

static tb_status update(const tb_context *context, const circuit_job *job) {
    kernels_of(job)->update(job);
    return TB_OK;
}

const circuit_backend circuit_cpu_backend = {
    .copy = copy,
    .clear = clear,
    .gather = gather,
    .multiply = multiply,
    .read_root = read_root,
    .collect = collect,
    .count = count,
    .check_values = check_values,
    .open_nodes = open_nodes,
    .pass_nodes = pass_nodes,
    .weigh_flows = weigh_flows,
    .share_missing = share_missing,
    .update = update,
};
