"""Hands what a file has declared to the harness, as a tb_plugin."""

import ctypes
import importlib.util
import inspect
import sys
from collections.abc import Sequence
from typing import Any

from twinbench import _abi, declarations
from twinbench._abi import AxisKind, Status
from twinbench._builtin import Solver
from twinbench._errors import Failure, guarded
from twinbench._kernel import Kernel
from twinbench._libraries import LIBRARIES
from twinbench._problem import Problems
from twinbench._sizes import awkward_problems
from twinbench._state import State
from twinbench.declarations import Benchmark, Function, Implementation, Skip, Value

_lasting: list[object] = []  # The harness points into these.


def _terminated(kind: Any, items: Sequence[Any]) -> Any:
    """A C array with a zeroed item after these."""
    return (kind * (len(items) + 1))(*items)


def _summary(code: Function | None, otherwise: str) -> bytes:
    return ((code and inspect.getdoc(code)) or otherwise).splitlines()[0].encode()


class _Calls:
    """The calls of a tb_implementation. Its states are known by their addresses."""

    def __init__(self, declared: Implementation) -> None:
        self._declared = declared
        self._states: dict[int, State] = {}

    def supports(self, axes: int) -> None:
        declared, precision = self._declared, _abi.read_axes(axes).get("precision", "double")
        if precision not in declared.precisions:
            raise Skip(f"it runs only in {', '.join(declared.precisions)}")
        if precision not in LIBRARIES[declared.arrays].precisions:
            raise Skip(f"{declared.arrays} has no {precision}")
        if precision == "tf32" and declared.device == "cpu":
            raise Skip("only a GPU has tf32")
        if importlib.util.find_spec(declared.arrays) is None:
            raise Skip(f"it needs {declared.arrays}, which {sys.executable} does not have")

    def setup(self, context: int, state: int, axes: int, problem: int) -> None:
        kind = Kernel if isinstance(self._declared.benchmark, Benchmark) else Solver
        self._states[state] = kind(self._declared, _abi.read_axes(axes), context, problem)

    def poison(self, context: int, state: int) -> None:
        self._states[state].poison()

    def run(self, context: int, state: int) -> None:
        self._states[state].run()

    def fetch(self, context: int, state: int, output: int, answer: int) -> None:
        self._states[state].fetch(output, answer)

    def teardown(self, state: int) -> None:
        self._states.pop(state, None)

    def load(self, context: int, state: int, axes: int, problem: int) -> None:
        self._states[state].load(problem)

    def restore(self, context: int, state: int) -> int:
        return self._states[state].restore()


def _fill_calls(struct: Any, calls: object, place: str) -> None:
    """Points each of the struct's functions to the method of its name."""
    for name, kind in struct._fields_:
        if hasattr(calls, name):
            setattr(struct, name, kind(guarded(getattr(calls, name), place)))
    _lasting.append(struct)


def _implementation(declared: Implementation) -> Any:
    summary = _summary(declared.code, f"{declared.arrays}, from {declared.place}")
    struct = _abi.Implementation(
        declared.name.encode(), summary, declared.device == "gpu", state_bytes=1
    )
    _fill_calls(struct, _Calls(declared), declared.place)
    return ctypes.pointer(struct)


def _axis(name: str, values: Sequence[Value]) -> _abi.Axis:
    defaults = ",".join(map(str, values)).encode()
    if isinstance(values[0], bool):
        return _abi.Axis(name.encode(), defaults.lower(), b"true,false", AxisKind.NAMES)
    if isinstance(values[0], str):
        return _abi.Axis(name.encode(), defaults, None, AxisKind.NAMES)
    is_whole = all(isinstance(value, int) for value in values)
    return _abi.Axis(
        name.encode(), defaults, None, AxisKind.INTEGERS if is_whole else AxisKind.REALS
    )


def _benchmark(declared: Benchmark, implementations: Sequence[Implementation]) -> int:
    for role in ("inputs", "oracle"):
        if role not in declared.functions:
            raise Failure(Status.BAD_INPUT, f"{declared.place}: {declared.name} has no {role}")
    problems = [settings.encode() for settings in awkward_problems(declared.axes)]
    struct = _abi.Benchmark(
        declared.name.encode(),
        _summary(declared.functions["oracle"], f"from {declared.place}"),
        _terminated(_abi.Axis, [_axis(*axis) for axis in declared.axes.items()]),
        ",".join(declared.precisions).encode(),
        _terminated(ctypes.c_char_p, problems),
        "work" in declared.functions,
        _terminated(
            ctypes.POINTER(_abi.Implementation), list(map(_implementation, implementations))
        ),
    )
    _fill_calls(struct, Problems(declared), declared.place)
    return int(_abi.harness.python_make_benchmark(struct))


def take_declarations() -> int:
    """The address of a tb_plugin with all that has been declared since the last call."""
    benchmarks, implementations = declarations.new_benchmarks, declarations.new_implementations
    whole = [
        _benchmark(benchmark, [each for each in implementations if each.benchmark is benchmark])
        for benchmark in benchmarks
    ]
    additions = [
        _abi.Addition(each.benchmark.name.encode(), _implementation(each))
        for each in implementations
        if each.benchmark not in benchmarks
    ]
    plugin = _abi.Plugin(
        _abi.API_VERSION, _terminated(_abi.Addition, additions), _terminated(ctypes.c_void_p, whole)
    )
    _lasting.append(plugin)
    benchmarks.clear()
    implementations.clear()
    return ctypes.addressof(plugin)
