#include "gpu/runtime/sparse.h"

#include <cusparse.h>

#include "gpu/runtime/library.h"

// Looks a function of cuSPARSE up, once, and calls it.
#define CUSPARSE(function, ...) call<decltype(&function), __LINE__>(#function, __VA_ARGS__)

struct gpu_sparse_plan {
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t in, out;   // For one vector,
    cusparseDnMatDescr_t ins, outs; // and for several.
    cudaDataType type;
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

// The complex number 0 or 1.
const void *constant(const gpu_sparse_plan *plan, int value) {
    static const double2 doubles[] = {{0, 0}, {1, 0}};
    static const float2 floats[] = {{0, 0}, {1, 0}};
    return plan->type == CUDA_C_64F ? static_cast<const void *>(doubles + value) : floats + value;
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
        CUSPARSE_SPMV_CSR_ALG1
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

} // namespace

tb_status gpu_sparse_prepare(const tb_context *context, const gpu_sparse_product *product,
                             gpu_sparse_plan **prepared) {
    auto *plan = *prepared = new gpu_sparse_plan{};
    tb_pool_adopt(context->host, plan, sizeof *plan, release);
    plan->type = product->precision == TB_DOUBLE ? CUDA_C_64F : CUDA_C_32F;
    TB_TRY(CUSPARSE(cusparseCreate, &plan->handle));
    TB_TRY(CUSPARSE(cusparseSetStream, plan->handle, static_cast<cudaStream_t>(context->stream)));
    TB_TRY(CUSPARSE(cusparseCreateCsr, &plan->matrix, product->rows, product->rows,
                    product->entries, product->row_starts, product->columns, product->values,
                    CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, plan->type));
    return product->vectors == 1 ? prepare_for_one(context, product, plan)
                                 : prepare_for_several(context, product, plan);
}

tb_status gpu_sparse_multiply(const gpu_sparse_plan *plan) {
    if (plan->in)
        return CUSPARSE(cusparseSpMV, VECTOR_PRODUCT(plan), plan->workspace);
    return CUSPARSE(cusparseSpMM, MATRIX_PRODUCT(plan), plan->workspace);
}
