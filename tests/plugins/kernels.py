"""Kernels for python_test.c. Those named wrong_* must not pass, and all others must."""

import ctypes
import time

import numpy as np
import twinbench as tb

print("This line must not reach the results.")


def benchmark(name, inputs, oracle, **axes):
    declared = tb.Benchmark(name, **axes)
    declared.inputs(inputs)
    declared.oracle(oracle)
    declared.implementation(name="plain")(oracle)
    return declared


def in_half(x):
    return x.astype(np.float16).astype(x.dtype)


def in_bf16(x):
    bits = x.astype(np.float32).view(np.uint32)
    return ((bits + 0x8000) & 0xFFFF0000).view(np.float32)


def lower(x):
    """In the next lower precision."""
    return {8: x.astype(np.float32), 4: in_half(x), 2: in_bf16(x)}[x.itemsize].astype(x.dtype)


def wide(x):
    return x.astype(np.result_type(x, np.float32))


# Tolerances: any order of summation passes, and the next lower precision fails.

product = benchmark(
    "limits/product",
    lambda rng, k: {"a": rng.standard_normal((24, k)), "b": rng.standard_normal((k, 20))},
    lambda a, b: a @ b,
    k=[3, 700],
)
product.work(lambda k: 2 * 24 * 20 * k)
product.implementation(name="wrong_operands")(lambda a, b: lower(a) @ lower(b))


@product.implementation()
def one_by_one(a, b):
    return np.cumsum(wide(a)[:, :, None] * wide(b), axis=1)[:, -1].astype(a.dtype)


@product.implementation()
def wrong_corner(a, b):
    c = a @ b
    c[-1, -1] += 0.1 * np.abs(c).max()
    return c


total = benchmark(
    "limits/total",
    lambda rng, n: {"x": rng.uniform(0, 1, n) / n},
    lambda x: wide(x).sum(),
    n=[5, 3000],
)
total.implementation(name="in_order")(lambda x: np.cumsum(wide(x))[-1].astype(x.dtype))
total.implementation(name="wrong_half")(lambda x: x[::2].sum())

running = benchmark(
    "limits/running",
    lambda rng: {"x": rng.standard_normal(20_000)},
    lambda x: np.cumsum(wide(x)),
)

centred = benchmark(
    "limits/centred",
    lambda rng: {"x": rng.uniform(1, 2, (40, 1))},
    lambda x: x - x.mean(1)[:, None],
)
centred.implementation(name="roundabout")(lambda x: x * 0.7 / 0.7 - x)

# A long array has no long sum, and its tolerance must not grow as if it had.
gelu = benchmark(
    "limits/gelu",
    lambda rng: {"x": rng.uniform(-6, 6, 400_000), "half": 0.5},
    lambda x, half: half * x * (1 + np.tanh(0.8 * (x + 0.045 * x * x * x))),
)


@gelu.implementation()
def wrong_by_twenty_roundings(x, half):
    exact = wide(x) * half * (1 + np.tanh(0.8 * (wide(x) + 0.045 * wide(x) ** 3)))
    return (exact * (1 + 10 * np.finfo(x.dtype).eps)).astype(x.dtype)


growth = benchmark("limits/exp", lambda rng: {"x": rng.uniform(-9, 9, 999)}, lambda x: np.exp(x))
growth.implementation(name="wrong_flush")(lambda x: np.where(x < 0, 0, np.exp(x)))

# Kinds of arrays.


def kinds(rng, signed):
    return {
        "z": rng.standard_normal(12) + 1j * rng.standard_normal(12),
        "keys": rng.integers(2**62, 2**63, 5, dtype=np.uint64) * 2,
        "order": rng.permutation(12).astype(np.int16),
        "mask": (rng.uniform(size=12) < 0.5).astype(float),
        "nothing": np.zeros((0, 3)),
    }


def of_kinds(z, keys, order, mask, nothing, signed):
    assert order.dtype == np.int16 and nothing.shape == (0, 3) and signed is False
    chosen = z.real[mask == 1]
    return {"spectrum": np.fft.fft(z[order]), "next": keys + 1, "chosen": chosen, "none": nothing}


mixed = benchmark("kinds/mixed", kinds, of_kinds, signed=False)


@mixed.implementation()
def wrong_key(keys, **rest):
    del rest["precision"]
    return of_kinds(keys=keys, **rest) | {"next": keys}


@mixed.implementation()
def wrong_shape(z):
    return {"spectrum": z[1:]}


rough = benchmark("kinds/rough", lambda rng: {"x": rng.uniform(1, 2, 50)}, lambda x: 1 / x)
rough.tolerance(lambda: 1e-3)
rough.implementation(name="roughly")(lambda x: 1.0009 / x)
rough.implementation(name="wrong_roughly")(lambda x: 1.0011 / x)

# Guards. The inputs ignore the seed, as those from a file would.

waves = benchmark(
    "guards/waves", lambda n: {"x": np.linspace(100, 900, n)}, lambda x: np.sin(x), n=50_001
)
kept = {}


@waves.implementation()
def in_place(x):
    print("Nor must this one.")
    return np.sin(x, out=x)


@waves.implementation()
def wrong_kept(x):
    if "y" not in kept:
        kept["y"] = np.sin(x)
    return kept["y"].copy()


@waves.implementation()
def wrong_memo(x):
    if x[7] not in kept:
        time.sleep(0.02)
        kept[x[7]] = np.sin(x)
    return kept[x[7]].copy()


@waves.implementation()
def wrong_overread(x):
    return np.sin(x) + 0 * np.lib.stride_tricks.as_strided(x[1:], x.shape)


def cached(declared, function, name="wrong_kept"):
    results = {}

    @declared.implementation(name=name)
    def implementation(x):
        if x.shape not in results:
            results[x.shape] = function(x)
        return np.copy(results[x.shape])


# Another seed hardly moves these results, and a factor does not move the last three. A processor
# can learn every branch of a short sort, so the sorts are long.
fixed = np.random.default_rng(0).standard_normal(50_000)
for name, draw, function in [
    ("largest", lambda rng: {"x": rng.uniform(size=3000)}, lambda x: x.max()),
    ("negative", lambda rng: {"x": rng.uniform(size=3000)}, lambda x: (x < 0).any()),
    ("order", lambda: {"x": fixed}, lambda x: np.argsort(x, kind="stable")),
    ("sorted", lambda rng: {"x": rng.permutation(50_000)}, lambda x: np.sort(x)),
]:
    cached(benchmark(f"steady/{name}", draw, function), function)

benchmark("blind/constant", lambda rng: {"x": rng.uniform(size=9)}, lambda x: np.ones(x.shape))

# Its run is far quicker than its fetch.
first = benchmark("guards/first", lambda rng: {"x": rng.uniform(size=3)}, lambda x: x + 1)
first.implementation(name="bump")(lambda x: x.__iadd__(1))

flip = benchmark("guards/flip", lambda rng: {"x": rng.uniform(size=(900, 700))}, lambda x: x.T)

# Whatever its input, a run is slow just after the oracle's work has taken over the processor.
disturbances = []
disturbed = tb.Benchmark("guards/disturbed")
disturbed.inputs(lambda rng: {"x": rng.uniform(size=200_000)})
disturbed.oracle(lambda x: disturbances.append(1) or np.sin(x))


@disturbed.implementation()
def slow_to_resume(x):
    if disturbances:
        time.sleep(0.01)
        disturbances.clear()
    return np.sin(x)


# Trouble.

trouble = benchmark(
    "trouble/copy", lambda rng, n: {"x": rng.uniform(size=n) + 1 // (n - 7)}, lambda x: +x, n=10
)


@trouble.implementation()
def raises(x):
    return x[99]  # The exception.


@trouble.implementation()
def crashes(x):
    return ctypes.string_at(8)  # The crash.


@trouble.implementation()
def hangs(x):
    time.sleep(1000)  # The hang.


@trouble.implementation()
def imports(x):
    import no_such_library  # The import.

    return no_such_library.copy(x)


@trouble.implementation()
def declines(x):
    raise tb.Skip("not today")


tails = benchmark("tails/double", lambda rng, n: {"x": rng.uniform(size=n)}, lambda x: 2 * x, n=64)


@tails.implementation()
def wrong_tail(x, n):
    y = np.zeros_like(x)
    y[: n // 8 * 8] = 2 * x[: n // 8 * 8]
    return y


@tb.Builtin("circuit/forward").implementation(precisions=["double"])
class by_numpy:
    def __init__(self, problem, axes):
        self.load(problem)
        self.answer = {"design": "dense"}

    def load(self, problem):
        self.problem = problem

    def matrix(self, number):
        rows, columns, first, count, _ = self.problem["matrices"][number]
        dense = np.zeros((rows, columns))
        for row, height, column, width, at in self.problem["blocks"][first : first + count]:
            block = self.problem["parameters"][at : at + height * width].reshape(height, width)
            dense[row : row + height, column : column + width] = block
        return dense

    def run(self):
        values = []
        for kind, _, variable, first, count, matrix in self.problem["vectors"]:
            children = [values[i] for i in self.problem["children"][first : first + count]]
            if kind == 0:
                seen = self.problem["data"][:, variable]
                values.append(np.where(seen[:, None] < 0, 1, self.matrix(matrix)[seen]))
            elif kind == 1:
                values.append(np.prod(children, axis=0))
            else:
                values.append(np.hstack(children) @ self.matrix(matrix).T)
        return {"root": values[-1]}

    def fetch(self, result):
        return {"log_likelihoods": np.log(result["root"][:, 0])}
