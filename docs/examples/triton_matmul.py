"""A tiled matrix product in Triton, beside cuBLAS's.

twinbench bench mine --plugin triton_matmul.py --precision tf32,bf16,half
"""

import torch
import triton
import triton.language as tl
import twinbench as tb

matmul = tb.Benchmark("mine/matmul", m=2048, n=2048, k=2048, precision="bf16")


@matmul.inputs
def factors(rng, m, n, k):
    return {"a": rng.standard_normal((m, k)), "b": rng.standard_normal((k, n))}


@matmul.oracle
def product(a, b):
    """The product of two dense matrices."""
    return a @ b


@matmul.work
def flops(m, n, k):
    return 2 * m * n * k


@matmul.implementation(arrays="torch", device="gpu")
def cublas(a, b):
    return a @ b


@triton.autotune(
    [
        triton.Config({"ROWS": 128, "COLS": 128, "DEPTH": 64}, num_warps=8, num_stages=3),
        triton.Config({"ROWS": 64, "COLS": 64, "DEPTH": 32}, num_warps=4, num_stages=4),
    ],
    key=["m", "n", "k"],
)
@triton.jit
def tile_of_product(
    a,
    b,
    c,
    m,
    n,
    k,
    PRODUCTS: tl.constexpr,
    ROWS: tl.constexpr,
    COLS: tl.constexpr,
    DEPTH: tl.constexpr,
):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    cols = tl.program_id(1) * COLS + tl.arange(0, COLS)[None, :]
    total = tl.zeros((ROWS, COLS), tl.float32)
    for start in range(0, k, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), other=0)
        right = tl.load(b + inner[:, None] * n + cols, (inner[:, None] < k) & (cols < n), other=0)
        total = tl.dot(left, right, total, input_precision=PRODUCTS)
    tl.store(c + rows * n + cols, total, (rows < m) & (cols < n))


@matmul.implementation(arrays="torch", device="gpu", precisions=["single", "tf32", "bf16", "half"])
def tiled(a, b, m, n, k, precision):
    def tiles(sizes):
        return triton.cdiv(m, sizes["ROWS"]), triton.cdiv(n, sizes["COLS"])

    c = torch.empty((m, n), dtype=a.dtype, device=a.device)
    # Left to itself, Triton multiplies float32 in tf32, and the row in single would fail.
    tile_of_product[tiles](a, b, c, m, n, k, "ieee" if precision == "single" else "tf32")
    return c
