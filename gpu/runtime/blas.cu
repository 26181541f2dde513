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
} blas;

tb_status check(cublasStatus_t status, const char *action) {
    if (status == CUBLAS_STATUS_SUCCESS)
        return TB_OK;
    return TB_FAIL(status == CUBLAS_STATUS_NOT_SUPPORTED ? TB_UNSUPPORTED : TB_SYSTEM_ERROR,
                   "cuBLAS failed %s, with status %d", action, static_cast<int>(status));
}

tb_status open_blas() {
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
    return gpu_library_function(library, "cublasGemmEx", &blas.gemm);
}

} // namespace

tb_status gpu_multiply_matrices(tb_precision precision, int n, const void *a, const void *b,
                                void *c) {
    TB_TRY(open_blas());
    static const double doubles[] = {0, 1};
    static const float floats[] = {0, 1};
    const bool wide = precision == TB_DOUBLE;
    const void *zero = wide ? static_cast<const void *>(doubles) : floats;
    const void *one = wide ? static_cast<const void *>(doubles + 1) : floats + 1;
    const cudaDataType out = wide ? CUDA_R_64F : CUDA_R_32F,
                       in = precision == TB_BF16 ? CUDA_R_16BF : out;
    const cublasComputeType_t compute = wide                   ? CUBLAS_COMPUTE_64F
                                        : precision == TB_TF32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                               : CUBLAS_COMPUTE_32F;
    // cuBLAS is column-major, so it is asked for c' = b' a'.
    return check(blas.gemm(blas.handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, one, b, in, n, a, in, n,
                           zero, c, out, n, compute, CUBLAS_GEMM_DEFAULT),
                 "to multiply");
}
