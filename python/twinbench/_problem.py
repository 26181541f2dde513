"""A benchmark's problem and truth, from the user's inputs and oracle.

Beside the inputs, a problem has "twinbench.work", and "twinbench.manifest" with what its arrays
cannot say. So another process can take it up from the harness's files.
"""

from __future__ import annotations

import contextlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from twinbench import _abi, _arrays, _variation
from twinbench._abi import Status
from twinbench._arrays import Host, Layout
from twinbench._calls import bind, named_results, offered_axes
from twinbench._errors import Failure, check, guarded
from twinbench._libraries import DTYPES
from twinbench._variation import Arrays
from twinbench.declarations import Benchmark, Value

MAX_INPUTS = _abi.MAX_ARRAYS - 2
MAX_OUTPUTS = (_abi.MAX_ARRAYS - 1) // 2  # The truth has a tolerance beside each.

Constants = dict[str, Value | None]  # Inputs that are no arrays. They are passed as they are.


@dataclass
class Manifest:
    inputs: dict[str, Layout]
    constants: Constants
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
        arrays, constants = self._draw(axes, _abi.read_axes(axes)["seed"])
        self._add(axes, arrays, constants, self._ask_oracle(axes, arrays, constants), problem)

    def vary(self, axes: int, problem: int, seed: int, varied: int) -> None:
        """Takes the first inputs that move all outputs far, or else those that move the most."""
        manifest = Manifest.of(problem)
        old = manifest.read_inputs(problem)
        old_outputs = self._ask_oracle(axes, old, manifest.constants)
        drawn, constants = self._draw(axes, seed)
        best, most = None, -1
        for candidate in _variation.candidates(old, drawn, np.random.default_rng(seed)):
            arrays = {name: self._rounded(axes, array) for name, array in candidate.items()}
            outputs = self._try_oracle(axes, arrays, constants)
            if outputs and (far := _variation.count_far(outputs, old_outputs)) > most:
                best, most = (arrays, constants, outputs), far
            if most == len(old_outputs):
                break
        self._add(axes, *(best or (old, manifest.constants, old_outputs)), varied)

    def truth(self, axes: int, problem: int, seconds: float, truth: int) -> None:
        def oracle(inputs: int, outputs: int) -> None:
            manifest = Manifest.of(inputs)
            arrays = manifest.read_inputs(inputs)
            for name, values in self._ask_oracle(axes, arrays, manifest.constants).items():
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

    def _draw(self, axes: int, seed: int) -> tuple[dict[str, Host], Constants]:
        drawn = self._call("inputs", axes, rng=np.random.default_rng(seed))
        if not isinstance(drawn, Mapping):
            raise Failure(Status.SYSTEM_ERROR, "the inputs must come in a dict, under their names")
        constants = {name: each for name, each in drawn.items() if isinstance(each, Value | None)}
        names = [name for name in drawn if name not in constants]
        return {name: self._rounded(axes, drawn[name]) for name in names}, constants

    def _ask_oracle(self, axes: int, arrays: Arrays, constants: Constants) -> dict[str, Host]:
        """It gets copies, which it may overwrite."""
        copies = {name: array.copy() for name, array in arrays.items()}
        results = named_results(self._call("oracle", axes, **constants, **copies))
        outputs = {name: np.asarray(value) for name, value in results.items()}
        for name, array in outputs.items():
            if array.dtype.kind in "fc" and np.finfo(array.dtype).bits < 64:
                raise Failure(
                    Status.SYSTEM_ERROR,
                    f"the oracle's '{name}' is {array.dtype}; it must work in double precision",
                )
        return outputs

    def _try_oracle(self, axes: int, arrays: Arrays, constants: Constants) -> Arrays | None:
        """None for inputs that it cannot take."""
        with contextlib.suppress(Exception), np.errstate(all="ignore"):
            outputs = self._ask_oracle(axes, arrays, constants)
            return None if any(np.isnan(each).any() for each in outputs.values()) else outputs
        return None

    def _add(
        self, axes: int, arrays: Arrays, constants: Constants, outputs: Arrays, problem: int
    ) -> None:
        manifest = Manifest(
            _layouts(arrays, "inputs", MAX_INPUTS),
            constants,
            _layouts(outputs, "outputs", MAX_OUTPUTS),
        )
        for name, layout in manifest.inputs.items():
            _arrays.write(_arrays.add(problem, name, layout), layout, arrays[name])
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
        return work.get("flops", math.nan), moved, work.get("bytes", written)
