"""A raw CUDA kernel, launched by CuPy: twinbench bench mine --plugin cupy_waves.py"""

import cupy as cp
import numpy as np
import twinbench as tb

waves = tb.Benchmark("mine/waves", length=1_000_000, precision="double")

kernel = cp.RawKernel(
    """
    extern "C" __global__ void waves(const double *x, double *y, long long length) {
        const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < length)
            y[i] = sin(x[i]);
    }
    """,
    "waves",
)


@waves.inputs
def angles(rng, length):
    return {"x": rng.uniform(0, 1, length)}


@waves.oracle
def sines(x):
    """The sine of each number."""
    return np.sin(x)


@waves.implementation(arrays="cupy", precisions=["double"])
def raw(x, length):
    y = cp.empty_like(x)
    kernel(((length + 255) // 256,), (256,), (x, y, np.int64(length)))
    return y


@waves.implementation(arrays="cupy")
def builtin(x):
    return cp.sin(x)
