#include "gpu/runtime/blas.h"

#include <cublas_v2.h>

#include "gpu/runtime/device.h"
#include "gpu/runtime/library.h"

namespace {

struct {
    cublasHandle_t handle;
    // Spelt out, since the header overloads the name.
    cublasStatus_t (*gemm)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                           const void *, const void *, cudaDataType, int, const void *,
                           cudaDataType, int, const void *, void *, cudaDataType, int,
                           cublasComputeType_t, cublasGemmAlgo_t);
    cublasStatus_t (*batched_gemm)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                   int, const void *, const void *const *, cudaDataType, int,
                                   const void *const *, cudaDataType, int, const void *,
                                   void *const *, cudaDataType, int, int, cublasComputeType_t,
                                   cublasGemmAlgo_t);
} blas;

tb_status check(cublasStatus_t status, const char *action) {
    if (status == CUBLAS_STATUS_SUCCESS)
        return TB_OK;
    return TB_FAIL(status == CUBLAS_STATUS_NOT_SUPPORTED ? TB_UNSUPPORTED : TB_SYSTEM_ERROR,
                   "cuBLAS failed %s, with status %d", action, static_cast<int>(status));
}

cublasComputeType_t compute_type(tb_precision precision) {
    if (precision == TB_DOUBLE)
        return CUBLAS_COMPUTE_64F;
    return precision == TB_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

} // namespace

tb_status gpu_open_blas() {
    if (blas.gemm)
        return TB_OK;
    const char *library = "libcublas.so." GPU_QUOTED(CUBLAS_VER_MAJOR);
    decltype(&cublasCreate_v2) create;
    decltype(&cublasSetStream_v2) set_stream;
    TB_TRY(gpu_library_function(library, "cublasCreate_v2", &create));
    TB_TRY(gpu_library_function(library, "cublasSetStream_v2", &set_stream));
    TB_TRY(check(create(&blas.handle), "to start"));
    TB_TRY(check(set_stream(blas.handle, static_cast<cudaStream_t>(gpu_stream())),
                 "to take the stream"));
    // By default, partial sums of a bf16 product may be added in bf16.
    decltype(&cublasSetMathMode) set_math_mode;
    TB_TRY(gpu_library_function(library, "cublasSetMathMode", &set_math_mode));
    TB_TRY(check(set_math_mode(blas.handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
                 "to take its math mode"));
    // With a workspace of its own, a recorded graph allocates nothing.
    constexpr size_t workspace_bytes = 32 << 20;
    decltype(&cublasSetWorkspace_v2) set_workspace;
    void *workspace = nullptr;
    TB_TRY(gpu_library_function(library, "cublasSetWorkspace_v2", &set_workspace));
    TB_TRY(gpu_memory()->allocate(workspace_bytes, &workspace));
    TB_TRY(check(set_workspace(blas.handle, workspace, workspace_bytes), "to take its workspace"));
    TB_TRY(gpu_library_function(library, "cublasGemmBatchedEx", &blas.batched_gemm));
    return gpu_library_function(library, "cublasGemmEx", &blas.gemm);
}

tb_status gpu_multiply(const gpu_products *p) {
    TB_TRY(gpu_open_blas());
    static const double doubles[] = {0, 1};
    static const float floats[] = {0, 1};
    const bool wide = p->precision == TB_DOUBLE;
    const auto constant = [&](int value) {
        return wide ? static_cast<const void *>(doubles + value) : floats + value;
    };
    const cudaDataType sums = wide ? CUDA_R_64F : CUDA_R_32F;
    const cudaDataType in = p->precision == TB_BF16 ? CUDA_R_16BF : sums,
                       out = p->keeps_precision ? in : sums;
    const cublasComputeType_t compute = compute_type(p->precision);
    // cuBLAS is column-major, so it is asked for C' = B' A'.
    const auto call = [&](auto gemm, auto a, auto b, auto c, auto... count) {
        return check(gemm(blas.handle, p->transposes_b ? CUBLAS_OP_T : CUBLAS_OP_N,
                          p->transposes_a ? CUBLAS_OP_T : CUBLAS_OP_N, p->n, p->m, p->k,
                          constant(1), b, in, p->transposes_b ? p->k : p->n, a, in,
                          p->transposes_a ? p->m : p->k, constant(p->accumulates), c, out, p->n,
                          count..., compute, CUBLAS_GEMM_DEFAULT),
                     "to multiply");
    };
    if (p->count == 1)
        return call(blas.gemm, p->host_pointers[0], p->host_pointers[1], p->host_pointers[2]);
    return call(blas.batched_gemm, p->device_pointers, p->device_pointers + p->count,
                p->device_pointers + 2 * p->count, p->count);
}

tb_status gpu_multiply_matrices(tb_precision precision, int n, const void *a, const void *b,
                                void *c) {
    void *const pointers[] = {const_cast<void *>(a), const_cast<void *>(b), c};
    const gpu_products product{precision, false, n,     n,        n,      1,
                               false,     false, false, pointers, nullptr};
    return gpu_multiply(&product);
}
