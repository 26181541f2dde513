"""A softmax in NumPy and PyTorch: twinbench bench mine --plugin softmax.py"""

import numpy as np
import twinbench as tb

softmax = tb.Benchmark("mine/softmax", rows=64, cols=1024)  # Its axes, with their defaults.


@softmax.inputs
def inputs(rng, rows, cols):
    return {"x": rng.uniform(-4, 4, (rows, cols))}


@softmax.oracle
def oracle(x):
    """The softmax of each row."""
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


@softmax.implementation()
def in_place(x):
    x -= x.max(axis=1, keepdims=True)
    np.exp(x, out=x)
    x /= x.sum(axis=1, keepdims=True)
    return x


@softmax.implementation(arrays="torch", precisions=["double", "single", "bf16"])
def torch_cpu(x):
    return x.softmax(dim=1)


@softmax.implementation(arrays="torch", device="gpu")
def eager(x):
    return x.softmax(dim=1)
