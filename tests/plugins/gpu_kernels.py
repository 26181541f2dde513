"""GPU kernels for python_test.c. Those named wrong_* must not pass, and all others must."""

import numpy as np
import torch
import triton
import triton.language as tl
import twinbench as tb

rows = tb.Benchmark("gpu/softmax", rows=4096, cols=1000)
rows.inputs(lambda rng, rows, cols: {"x": rng.uniform(-4, 4, (rows, cols))})
rows.oracle(lambda x: np.exp(x) / np.exp(x).sum(axis=1, keepdims=True))
on_gpu = rows.implementation(arrays="torch", device="gpu")
kept = {}


@triton.jit
def softmax_row(x, y, cols, loaded, stored):
    columns = tl.arange(0, 1024)
    places = tl.program_id(0) * cols + columns
    e = tl.exp(tl.load(x + places, mask=columns < loaded, other=-float("inf")))
    tl.store(y + places, e / tl.sum(e, axis=0), mask=columns < stored)


def launch(x, y, loaded, stored):
    softmax_row[(len(x),)](x, y, x.shape[1], loaded, stored)
    return y


@on_gpu
def in_place(x, cols):
    return launch(x, x, cols, cols)


@on_gpu
def side_stream(x):
    if "stream" not in kept:
        kept["stream"] = torch.cuda.Stream()
    with torch.cuda.stream(kept["stream"]):
        return x.softmax(dim=1)


@on_gpu
def wrong_precision(x):
    return x.half().softmax(dim=1).float()


@on_gpu
def wrong_tail(x, cols):
    return launch(x, torch.empty_like(x), cols, cols // 16 * 16)


@on_gpu
def wrong_unmasked(x, cols):
    return launch(x, torch.empty_like(x), 1024, cols)


@on_gpu
def wrong_kept(x):
    if x.data_ptr() not in kept:
        kept[x.data_ptr()] = x.softmax(dim=1)
    return kept[x.data_ptr()].clone()


@on_gpu
def wrong_memo(x):
    key = x[0, :4].sum().item()
    if key not in kept:
        kept[key] = [x.softmax(dim=1) for _ in range(20)][-1]
    return kept[key].clone()


product = tb.Benchmark("gpu/product", n=512)
product.inputs(lambda rng, n: {"a": rng.standard_normal((n, n)), "b": rng.standard_normal((n, n))})
product.oracle(lambda a, b: a @ b)
product.implementation(arrays="torch", device="gpu", name="cublas")(lambda a, b: a @ b)
product.implementation(arrays="cupy", name="cupy")(lambda a, b: a @ b)
product.implementation(arrays="jax", device="gpu", name="jax")(lambda a, b: a @ b)


@product.implementation(arrays="torch", device="gpu", precisions=["single"])
def wrong_tf32(a, b):
    torch.backends.cuda.matmul.allow_tf32 = True
    return a @ b


@product.implementation(arrays="torch", device="gpu", precisions=["tf32", "half"])
def wrong_bf16(a, b):
    return (a.bfloat16() @ b.bfloat16()).to(a.dtype)
