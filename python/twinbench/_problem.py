"""A benchmark's problem and truth, from the user's inputs and oracle.

Beside the inputs, a problem has "twinbench.work", and "twinbench.manifest" with what its arrays
cannot say. So another process can take it up from the harness's files.
"""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from twinbench import _abi, _arrays
from twinbench._abi import Status
from twinbench._arrays import Host, Layout
from twinbench._calls import bind, named_results, offered_axes
from twinbench._errors import Failure, check, guarded
from twinbench._libraries import DTYPES
from twinbench.declarations import Benchmark, Value

MAX_INPUTS = _abi.MAX_ARRAYS - 2
MAX_OUTPUTS = (_abi.MAX_ARRAYS - 1) // 2  # The truth has a tolerance beside each.


@dataclass
class Manifest:
    inputs: dict[str, Layout]
    constants: dict[str, Value | None]  # Inputs that are no arrays. They are passed as they are.
    outputs: dict[str, Layout]

    @staticmethod
    def of(problem: int) -> Manifest:
        inputs, constants, outputs = json.loads(
            _arrays.views(problem)["twinbench.manifest"].tobytes()
        )
        return Manifest(
            {name: Layout(*layout) for name, layout in inputs.items()},
            constants,
            {name: Layout(*layout) for name, layout in outputs.items()},
        )

    def add_to(self, problem: int) -> None:
        text = json.dumps([self.inputs, self.constants, self.outputs]).encode()
        view = _arrays.add(problem, "twinbench.manifest", Layout("uint8", [len(text)]))
        view[:] = np.frombuffer(text, np.uint8)

    def read_inputs(self, problem: int) -> dict[str, Host]:
        views = _arrays.views(problem)
        return {name: _arrays.read(views[name], layout) for name, layout in self.inputs.items()}


def _layouts(arrays: Mapping[str, Host], what: str, limit: int) -> dict[str, Layout]:
    if len(arrays) > limit:
        raise Failure(Status.SYSTEM_ERROR, f"a benchmark may have {limit} arrays as {what}")
    return {name: _arrays.layout_of(name, array) for name, array in arrays.items()}


def _count_bytes(layouts: Mapping[str, Layout], precision: str) -> int:
    real = DTYPES[precision].bytes
    return sum(
        layout.size * {"f": real, "c": 2 * real}.get(layout.kind, np.dtype(layout.dtype).itemsize)
        for layout in layouts.values()
    )


class Problems:
    """The calls of a tb_benchmark that need the user's functions."""

    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark = benchmark

    def build(self, axes: int, problem: int) -> None:
        self._add(axes, self._draw(axes, _abi.read_axes(axes)["seed"]), problem)

    def vary(self, axes: int, problem: int, seed: int, varied: int) -> None:
        """Inputs that no seed changes, as from a file, are scaled, so that they are new too."""
        drawn = self._draw(axes, seed)
        arrays = {name: value for name, value in drawn.items() if isinstance(value, np.ndarray)}
        old = Manifest.of(problem).read_inputs(problem)
        reals = {name: value for name, value in arrays.items() if value.dtype.kind in "fc"}
        if all(np.array_equal(value, old.get(name, ())) for name, value in arrays.items()):
            factor = np.random.default_rng(seed).uniform(0.5, 0.9)
            drawn |= {name: self._rounded(axes, factor * value) for name, value in reals.items()}
        self._add(axes, drawn, varied)

    def truth(self, axes: int, problem: int, seconds: float, truth: int) -> None:
        def oracle(inputs: int, outputs: int) -> None:
            for name, values in self._ask_oracle(axes, Manifest.of(inputs), inputs).items():
                layout = _arrays.layout_of(name, values)
                _arrays.write(_arrays.add(outputs, name, layout), layout, values)

        stated = self._call("tolerance", axes)
        callback = _abi.Pair(guarded(oracle, self._benchmark.place))
        tolerance = math.nan if stated is None else float(stated)
        check(_abi.harness.python_find_truth(callback, axes, problem, tolerance, truth))

    def shape_output(self, axes: int, problem: int, output: int) -> None:
        for name, layout in Manifest.of(problem).outputs.items():
            _arrays.add(output, name, layout)

    def _call(self, role: str, axes: int, **more: Any) -> Any:
        """None if the benchmark has no such function."""
        function = self._benchmark.functions.get(role)
        offered = {**offered_axes(self._benchmark, _abi.read_axes(axes)), **more}
        return function and bind(function, offered)()

    def _rounded(self, axes: int, value: Any) -> Host:
        array = np.asarray(value)
        if array.dtype.kind not in "fc":
            return array
        array = np.array(array, np.complex128 if array.dtype.kind == "c" else np.float64, order="C")
        _abi.harness.python_round(axes, array.ctypes.data, array.nbytes // 8)
        return array

    def _draw(self, axes: int, seed: int) -> dict[str, Any]:
        drawn = self._call("inputs", axes, rng=np.random.default_rng(seed))
        if not isinstance(drawn, Mapping):
            raise Failure(Status.SYSTEM_ERROR, "the inputs must come in a dict, under their names")
        return {
            name: value if isinstance(value, Value | None) else self._rounded(axes, value)
            for name, value in drawn.items()
        }

    def _ask_oracle(self, axes: int, manifest: Manifest, problem: int) -> dict[str, Host]:
        inputs = {**manifest.constants, **manifest.read_inputs(problem)}
        results = named_results(self._call("oracle", axes, **inputs))
        arrays = {name: np.asarray(value) for name, value in results.items()}
        for name, array in arrays.items():
            if array.dtype.kind in "fc" and np.finfo(array.dtype).bits < 64:
                raise Failure(
                    Status.SYSTEM_ERROR,
                    f"the oracle's '{name}' is {array.dtype}; it must work in double precision",
                )
        return arrays

    def _add(self, axes: int, drawn: Mapping[str, Any], problem: int) -> None:
        """Only the oracle knows the outputs' shapes."""
        arrays = {name: value for name, value in drawn.items() if isinstance(value, np.ndarray)}
        constants = {name: value for name, value in drawn.items() if name not in arrays}
        manifest = Manifest(_layouts(arrays, "inputs", MAX_INPUTS), constants, {})
        for name, layout in manifest.inputs.items():
            _arrays.write(_arrays.add(problem, name, layout), layout, arrays[name])
        outputs = self._ask_oracle(axes, manifest, problem)
        manifest.outputs = _layouts(outputs, "outputs", MAX_OUTPUTS)
        manifest.add_to(problem)
        work = _arrays.add(problem, "twinbench.work", Layout("float64", [3]))
        work[:] = self._count(axes, manifest)

    def _count(self, axes: int, manifest: Manifest) -> tuple[float, float, float]:
        """Flops, bytes, and the bytes that no run can skip. A lookup reads little of its table."""
        precision = _abi.read_axes(axes)["precision"]
        written = _count_bytes(manifest.outputs, precision)
        work = self._call("work", axes)
        if not isinstance(work, Mapping):
            work = {} if work is None else {"flops": work}
        if set(work) - {"flops", "bytes"}:
            raise Failure(Status.SYSTEM_ERROR, "the work may have only 'flops' and 'bytes'")
        moved = work.get("bytes", _count_bytes(manifest.inputs, precision) + written)
        return work.get("flops", math.nan), moved, min(written, moved)
