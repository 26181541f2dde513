#include "gpu/runtime/sparse.h"

#include <cmath>
#include <cusparse.h>

#include "gpu/runtime/check.h"
#include "gpu/runtime/library.h"

// Looks a function of cuSPARSE up, once, and calls it.
#define CUSPARSE(function, ...) call<decltype(&function), __LINE__>(#function, __VA_ARGS__)

struct gpu_sparse_plan {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;   // For one vector,
    cusparseDnMatDescr_t ins, outs; // and for several.
    cudaDataType type;
    cusparseSpMVAlg_t algorithm;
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
        (p)->algorithm
#define MATRIX_PRODUCT(p)                                                                          \
    (p)->handle, as_is, as_is, constant(p, 1), (p)->matrix, (p)->ins, constant(p, 0), (p)->outs,   \
        (p)->type, CUSPARSE_SPMM_CSR_ALG1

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

tb_status prepare(const tb_context *context, const gpu_sparse_product *product,
                  cusparseSpMVAlg_t algorithm, gpu_sparse_plan **prepared) {
    auto *plan = *prepared = new gpu_sparse_plan{};
    tb_pool_adopt(context->host, plan, sizeof *plan, release);
    plan->algorithm = algorithm;
    plan->type = product->precision == TB_DOUBLE ? (product->is_real ? CUDA_R_64F : CUDA_C_64F)
                                                 : (product->is_real ? CUDA_R_32F : CUDA_C_32F);
    TB_TRY(CUSPARSE(cusparseCreate, &plan->handle));
    TB_TRY(CUSPARSE(cusparseSetStream, plan->handle, static_cast<cudaStream_t>(context->stream)));
    TB_TRY(CUSPARSE(cusparseCreateCsr, &plan->matrix, product->rows, product->rows,
                    product->entries, product->row_starts, product->columns, product->values,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, plan->type));
    return product->vectors == 1 ? prepare_for_one(context, product, plan)
                                 : prepare_for_several(context, product, plan);
}

// The least of a few runs.
tb_status time_product(const tb_context *context, const gpu_sparse_plan *plan,
                       const cudaEvent_t (&events)[2], float *milliseconds) {
    const char *action = "to time cuSPARSE";
    const auto stream = static_cast<cudaStream_t>(context->stream);
    *milliseconds = INFINITY;
    for (int run = 0; run < 8; run++) {
        float taken = 0;
        TB_TRY(gpu_check(cudaEventRecord(events[0], stream), action));
        TB_TRY(gpu_sparse_multiply(plan));
        TB_TRY(gpu_check(cudaEventRecord(events[1], stream), action));
        TB_TRY(gpu_check(cudaEventSynchronize(events[1]), action));
        TB_TRY(gpu_check(cudaEventElapsedTime(&taken, events[0], events[1]), action));
        *milliseconds = fminf(*milliseconds, taken);
    }
    return TB_OK;
}

} // namespace

tb_status gpu_sparse_prepare(const tb_context *context, const gpu_sparse_product *product,
                             gpu_sparse_plan **plan) {
    return prepare(context, product, CUSPARSE_SPMV_CSR_ALG1, plan);
}

tb_status gpu_sparse_prepare_fastest(const tb_context *context, const gpu_sparse_product *product,
                                     gpu_sparse_plan **plan) {
    gpu_sparse_plan *plans[2];
    cudaEvent_t events[2];
    float milliseconds[2];
    for (cudaEvent_t &event : events) {
        TB_TRY(gpu_check(cudaEventCreate(&event), "to create an event"));
        tb_pool_adopt(context->host, event, 0,
                      [](void *data, size_t) { cudaEventDestroy(static_cast<cudaEvent_t>(data)); });
    }
    for (int i = 0; i < 2; i++) {
        TB_TRY(prepare(context, product, i ? CUSPARSE_SPMV_CSR_ALG2 : CUSPARSE_SPMV_CSR_ALG1,
                       &plans[i]));
        TB_TRY(time_product(context, plans[i], events, &milliseconds[i]));
    }
    *plan = plans[milliseconds[1] < milliseconds[0]];
    return TB_OK;
}

tb_status gpu_sparse_redirect(const gpu_sparse_plan *plan, const void *in, void *out) {
    TB_TRY(CUSPARSE(cusparseDnVecSetValues, plan->in, const_cast<void *>(in)));
    return CUSPARSE(cusparseDnVecSetValues, plan->out, out);
}

tb_status gpu_sparse_multiply(const gpu_sparse_plan *plan) {
    if (plan->in)
        return CUSPARSE(cusparseSpMV, VECTOR_PRODUCT(plan), plan->workspace);
    return CUSPARSE(cusparseSpMM, MATRIX_PRODUCT(plan), plan->workspace);
}
