#include "gpu/runtime/sparse.h"

#include <cmath>
#include <cusparse.h>

#include "gpu/runtime/launch.cuh"
#include "gpu/runtime/library.h"

// Looks a function of cuSPARSE up, once, and calls it.
#define CUSPARSE(function, ...) call<decltype(&function), __LINE__>(#function, __VA_ARGS__)

struct gpu_sparse_plan {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;   // For one vector,
    cusparseDnMatDescr_t ins, outs; // and for several.
    cudaDataType type;
    bool is_deterministic; // By cuSPARSE's promise.
    void *workspace;
};

namespace {

constexpr cusparseOperation_t as_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

template <class Function, int Line, class... Arguments>
tb_status call(const char *name, Arguments... arguments) {
    static Function function;
    if (!function)
        TB_TRY(gpu_library_function("libcusparse.so." GPU_QUOTED(CUSPARSE_VER_MAJOR), name,
                                    &function));
    const cusparseStatus_t status = function(arguments...);
    return status == CUSPARSE_STATUS_SUCCESS ? TB_OK
                                             : TB_FAIL(TB_SYSTEM_ERROR, "%s failed with status %d",
                                                       name, static_cast<int>(status));
}

// The number 0 or 1, which serves as real and as complex.
const void *constant(const gpu_sparse_plan *plan, int value) {
    static const double2 doubles[] = {{0, 0}, {1, 0}};
    static const float2 floats[] = {{0, 0}, {1, 0}};
    return plan->type == CUDA_C_64F || plan->type == CUDA_R_64F
               ? static_cast<const void *>(doubles + value)
               : floats + value;
}

void release(void *data, size_t) {
    auto *plan = static_cast<gpu_sparse_plan *>(data);
    if (plan->in && plan->out) {
        CUSPARSE(cusparseDestroyDnVec, plan->in);
        CUSPARSE(cusparseDestroyDnVec, plan->out);
    }
    if (plan->ins && plan->outs) {
        CUSPARSE(cusparseDestroyDnMat, plan->ins);
        CUSPARSE(cusparseDestroyDnMat, plan->outs);
    }
    if (plan->matrix)
        CUSPARSE(cusparseDestroySpMat, plan->matrix);
    if (plan->handle)
        CUSPARSE(cusparseDestroy, plan->handle);
    delete plan;
}

#define VECTOR_PRODUCT(p)                                                                          \
    (p)->handle, as_is, constant(p, 1), (p)->matrix, (p)->in, constant(p, 0), (p)->out, (p)->type, \
        (p)->is_deterministic ? CUSPARSE_SPMV_CSR_ALG2 : CUSPARSE_SPMV_CSR_ALG1
#define MATRIX_PRODUCT(p)                                                                          \
    (p)->handle, as_is, as_is, constant(p, 1), (p)->matrix, (p)->ins, constant(p, 0), (p)->outs,   \
        (p)->type, (p)->is_deterministic ? CUSPARSE_SPMM_CSR_ALG3 : CUSPARSE_SPMM_CSR_ALG1

tb_status prepare_for_one(const tb_context *context, const gpu_sparse_product *product,
                          gpu_sparse_plan *plan) {
    size_t bytes = 0;
    TB_TRY(CUSPARSE(cusparseCreateDnVec, &plan->in, product->rows, product->in, plan->type));
    TB_TRY(CUSPARSE(cusparseCreateDnVec, &plan->out, product->rows, product->out, plan->type));
    TB_TRY(CUSPARSE(cusparseSpMV_bufferSize, VECTOR_PRODUCT(plan), &bytes));
    TB_TRY(tb_pool_take(context->device, 1, bytes, &plan->workspace));
    return CUSPARSE(cusparseSpMV_preprocess, VECTOR_PRODUCT(plan), plan->workspace);
}

tb_status prepare_for_several(const tb_context *context, const gpu_sparse_product *product,
                              gpu_sparse_plan *plan) {
    const int64_t rows = product->rows;
    size_t bytes = 0;
    TB_TRY(CUSPARSE(cusparseCreateDnMat, &plan->ins, rows, product->vectors, rows, product->in,
                    plan->type, CUSPARSE_ORDER_COL));
    TB_TRY(CUSPARSE(cusparseCreateDnMat, &plan->outs, rows, product->vectors, rows, product->out,
                    plan->type, CUSPARSE_ORDER_COL));
    TB_TRY(CUSPARSE(cusparseSpMM_bufferSize, MATRIX_PRODUCT(plan), &bytes));
    TB_TRY(tb_pool_take(context->device, 1, bytes, &plan->workspace));
    return CUSPARSE(cusparseSpMM_preprocess, MATRIX_PRODUCT(plan), plan->workspace);
}

cudaDataType type_of(const gpu_sparse_product *product) {
    if (product->precision == TB_DOUBLE)
        return product->is_real ? CUDA_R_64F : CUDA_C_64F;
    return product->is_real ? CUDA_R_32F : CUDA_C_32F;
}

tb_status prepare(const tb_context *context, const gpu_sparse_product *product,
                  bool is_deterministic, gpu_sparse_plan **prepared) {
    auto *plan = *prepared = new gpu_sparse_plan{};
    tb_pool_adopt(context->host, plan, sizeof *plan, release);
    plan->is_deterministic = is_deterministic;
    plan->type = type_of(product);
    TB_TRY(CUSPARSE(cusparseCreate, &plan->handle));
    TB_TRY(CUSPARSE(cusparseSetStream, plan->handle, static_cast<cudaStream_t>(context->stream)));
    TB_TRY(CUSPARSE(cusparseCreateCsr, &plan->matrix, product->rows, product->rows,
                    product->entries, product->row_starts, product->columns, product->values,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, plan->type));
    return product->vectors == 1 ? prepare_for_one(context, product, plan)
                                 : prepare_for_several(context, product, plan);
}

constexpr int threads = 256, blocks = 1024;

// Each word is a float in [1, 2), and each pair of them a double near 0.1.
__global__ void fill_with_noise(uint32_t *words, int64_t count) {
    for (int64_t i = gpu::thread_in_grid(); i < count; i += gpu::threads_in_grid())
        words[i] = 0x3f800000u | (static_cast<uint32_t>(i) * 2654435761u) >> 9;
}

__global__ void add_checksum(const uint32_t *words, int64_t count, unsigned long long *checksum) {
    unsigned long long sum = 0;
    for (int64_t i = gpu::thread_in_grid(); i < count; i += gpu::threads_in_grid())
        sum += words[i] * (2 * i + 1ull) * (words[i] | 1);
    atomicAdd(checksum, sum);
}

// A product on vectors of its own, for trying the algorithms.
struct Trial {
    static constexpr int runs = 8;
    gpu_sparse_product product;
    int64_t words; // Of the output.
    unsigned long long *checksums;
    cudaEvent_t events[2];
};

tb_status open_trial(const tb_context *context, tb_pool *pool, Trial *trial) {
    gpu_sparse_product *p = &trial->product;
    trial->words =
        p->rows * p->vectors * (p->is_real ? 1 : 2) * (p->precision == TB_DOUBLE ? 2 : 1);
    TB_TRY(tb_pool_take(pool, trial->words, sizeof(uint32_t), &p->in));
    TB_TRY(tb_pool_take(pool, trial->words, sizeof(uint32_t), &p->out));
    TB_TRY(tb_pool_take(pool, Trial::runs, sizeof *trial->checksums, &trial->checksums));
    for (cudaEvent_t &event : trial->events) {
        TB_TRY(gpu_check(cudaEventCreate(&event), "to create an event"));
        tb_pool_adopt(context->host, event, 0,
                      [](void *data, size_t) { cudaEventDestroy(static_cast<cudaEvent_t>(data)); });
    }
    return gpu::launch({context->stream, blocks, threads}, fill_with_noise,
                       static_cast<uint32_t *>(p->in), trial->words);
}

// The least of a few runs, or infinity if they do not all give the same bits.
tb_status time_product(const tb_context *context, const gpu_sparse_plan *plan, const Trial &trial,
                       float *milliseconds) {
    const char *action = "to time cuSPARSE";
    const auto stream = static_cast<cudaStream_t>(context->stream);
    unsigned long long checksums[Trial::runs];
    TB_TRY(tb_device_memory(context)->fill(trial.checksums, 0, sizeof checksums));
    *milliseconds = INFINITY;
    for (int run = 0; run < Trial::runs; run++) {
        float taken = 0;
        TB_TRY(gpu_check(cudaEventRecord(trial.events[0], stream), action));
        TB_TRY(gpu_sparse_multiply(plan));
        TB_TRY(gpu_check(cudaEventRecord(trial.events[1], stream), action));
        TB_TRY(gpu::launch({stream, blocks, threads}, add_checksum,
                           static_cast<const uint32_t *>(trial.product.out), trial.words,
                           trial.checksums + run));
        TB_TRY(gpu_check(cudaEventSynchronize(trial.events[1]), action));
        TB_TRY(gpu_check(cudaEventElapsedTime(&taken, trial.events[0], trial.events[1]), action));
        *milliseconds = fminf(*milliseconds, taken);
    }
    TB_TRY(tb_device_memory(context)->copy(checksums, trial.checksums, sizeof checksums));
    for (const unsigned long long checksum : checksums)
        if (checksum != checksums[0])
            *milliseconds = INFINITY;
    return TB_OK;
}

// The default algorithm promises nothing, so it must be seen to repeat, and be faster too.
tb_status choose_plan(const tb_context *context, const Trial &trial, gpu_sparse_plan **plan) {
    gpu_sparse_plan *usual, *deterministic;
    float usual_milliseconds, deterministic_milliseconds;
    TB_TRY(prepare(context, &trial.product, false, &usual));
    TB_TRY(time_product(context, usual, trial, &usual_milliseconds));
    TB_TRY(prepare(context, &trial.product, true, &deterministic));
    TB_TRY(time_product(context, deterministic, trial, &deterministic_milliseconds));
    *plan = usual_milliseconds < deterministic_milliseconds ? usual : deterministic;
    return TB_OK;
}

} // namespace

tb_status gpu_sparse_prepare(const tb_context *context, const gpu_sparse_product *product,
                             gpu_sparse_plan **plan) {
    tb_pool vectors{};
    Trial trial{};
    vectors.memory = context->device->memory;
    trial.product = *product;
    tb_status status = open_trial(context, &vectors, &trial);
    if (status == TB_OK)
        status = choose_plan(context, trial, plan);
    tb_pool_release(&vectors);
    return status == TB_OK && product->in ? gpu_sparse_redirect(*plan, product->in, product->out)
                                          : status;
}

tb_status gpu_sparse_redirect(const gpu_sparse_plan *plan, const void *in, void *out) {
    if (plan->ins) {
        TB_TRY(CUSPARSE(cusparseDnMatSetValues, plan->ins, const_cast<void *>(in)));
        return CUSPARSE(cusparseDnMatSetValues, plan->outs, out);
    }
    TB_TRY(CUSPARSE(cusparseDnVecSetValues, plan->in, const_cast<void *>(in)));
    return CUSPARSE(cusparseDnVecSetValues, plan->out, out);
}

tb_status gpu_sparse_multiply(const gpu_sparse_plan *plan) {
    if (plan->in)
        return CUSPARSE(cusparseSpMV, VECTOR_PRODUCT(plan), plan->workspace);
    return CUSPARSE(cusparseSpMM, MATRIX_PRODUCT(plan), plan->workspace);
}
