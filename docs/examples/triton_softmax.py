"""Adds a Triton kernel to the benchmark of softmax.py.

twinbench bench mine --plugin triton_softmax.py --cols 256:65536:x4 --precision single,bf16
"""

import torch
import triton
import triton.language as tl
from softmax import softmax


@triton.jit
def softmax_row(x, y, cols, BLOCK: tl.constexpr):
    """One program takes a row, which it holds whole."""
    columns = tl.arange(0, BLOCK)
    places = tl.program_id(0).to(tl.int64) * cols + columns
    row = tl.load(x + places, mask=columns < cols, other=-float("inf")).to(tl.float32)
    e = tl.exp(row - tl.max(row, axis=0))
    tl.store(y + places, e / tl.sum(e, axis=0), mask=columns < cols)


@softmax.implementation(arrays="torch", device="gpu", precisions=["single", "bf16", "half"])
def fused(x, rows, cols):
    y = torch.empty_like(x)
    block = 1 << (cols - 1).bit_length()
    softmax_row[(rows,)](x, y, cols, BLOCK=block, num_warps=min(max(block // 512, 1), 32))
    return y
