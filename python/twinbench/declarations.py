"""What a plug-in's file declares. Nothing here runs a kernel."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

Function = Callable[..., Any]
Value = bool | int | float | str
Decorated = TypeVar("Decorated", bound=Function)

PRECISIONS = ("double", "single", "tf32", "bf16", "half")
OTHER_NAMES = {
    "fp64": "double",
    "float64": "double",
    "fp32": "single",
    "float32": "single",
    "fp16": "half",
    "float16": "half",
    "bfloat16": "bf16",
}
DEVICES = {"numpy": ("cpu",), "torch": ("cpu", "gpu"), "cupy": ("gpu",), "jax": ("cpu", "gpu")}


class Skip(Exception):
    """Raise it, with the reason, for a case that cannot be served. Its row is then skipped."""


@dataclass(frozen=True)
class Implementation:
    """One decorated function or class."""

    benchmark: Benchmark | Builtin
    name: str
    code: Function
    arrays: str
    device: str
    precisions: tuple[str, ...]
    place: str  # FILE:LINE of its decorator.


# All that has been declared and not yet handed to the harness.
new_benchmarks: list[Benchmark] = []
new_implementations: list[Implementation] = []


def _caller() -> str:
    """The place from which the calling function was called."""
    frame = inspect.stack(context=0)[2]
    return f"{os.path.basename(frame.filename)}:{frame.lineno}"


def _check_choice(what: str, value: object, choices: Sequence[str]) -> None:
    if value not in choices:
        raise ValueError(f"{what} must be one of {', '.join(choices)}, and not {value!r}")


def _precisions(given: str | Sequence[str]) -> tuple[str, ...]:
    words = map(str.strip, given.split(",") if isinstance(given, str) else given)
    names = tuple(OTHER_NAMES.get(word.lower(), word) for word in words)
    for name in names:
        _check_choice("a precision", name, PRECISIONS)
    return names


def _axis_values(axis: str, given: Value | Sequence[Value]) -> list[Value]:
    values = [given] if isinstance(given, Value) else given
    if not isinstance(values, Sequence) or not values:
        raise TypeError(f"the axis {axis} needs a number, a word or a list of them, not {given!r}")
    kinds = {float if type(value) is int else type(value) for value in values}
    if kinds not in ({float}, {bool}, {str}):
        raise TypeError(f"the axis {axis} needs plain numbers, words or truth values, of one kind")
    if any(isinstance(value, str) and (not value or set(value) & set(" ,=")) for value in values):
        raise ValueError(f"a value of the axis {axis} is empty, or has a blank, a comma or an =")
    return list(values)


class _Implemented:
    """What a new benchmark and a built-in one share."""

    name: str

    def implementation(
        self,
        code: None = None,
        /,
        *,
        arrays: Literal["numpy", "torch", "cupy", "jax"] = "numpy",
        device: Literal["cpu", "gpu"] | None = None,
        precisions: Sequence[str] = PRECISIONS,
        name: str | None = None,
    ) -> Callable[[Decorated], Decorated]:
        """Adds an implementation, which `--impl` knows by its function's name or by `name`.

        `arrays` is the library that it works with. `device` is the GPU for CuPy and otherwise the
        CPU, unless it is given. Other precisions than `precisions` are skipped.
        """
        if code is not None:
            raise TypeError("write .implementation() with its parentheses, and options by name")
        _check_choice("arrays", arrays, list(DEVICES))
        chosen = device or DEVICES[arrays][0]
        _check_choice(f"the device for {arrays}", chosen, DEVICES[arrays])
        allowed, place = _precisions(precisions), _caller()

        def declare(code: Decorated) -> Decorated:
            assert isinstance(self, Benchmark | Builtin)
            self._check(code)
            known_as = name or getattr(code, "__name__", "<")
            if known_as.startswith("<"):
                raise TypeError("this implementation has no name of its own; give it name=")
            new_implementations.append(
                Implementation(self, known_as, code, arrays, chosen, allowed, place)
            )
            return code

        return declare

    def _check(self, code: Function) -> None:
        """Raises an error if the code cannot be an implementation of this kind of benchmark."""


class Benchmark(_Implemented):
    """A benchmark of your own, named SUITE/NAME. Keywords are its axes, with their defaults.

    Each decorated function gets, by name, those of the axes that it asks for, and `precision`.
    """

    def __init__(
        self,
        name: str,
        /,
        *,
        precision: str | Sequence[str] = "single",
        **axes: Value | Sequence[Value],
    ) -> None:
        self.name = name
        self.precisions = _precisions(precision)
        self.axes = {axis: _axis_values(axis, given) for axis, given in axes.items()}
        self.functions: dict[str, Function] = {}
        self.place = _caller()
        new_benchmarks.append(self)

    def inputs(self, function: Decorated) -> Decorated:
        """It draws the inputs from `rng`, a NumPy Generator, and returns them in a dict."""
        return self._keep("inputs", function)

    def oracle(self, function: Decorated) -> Decorated:
        """It gets the inputs as float64, and returns the true result: an array, or a dict."""
        return self._keep("oracle", function)

    def work(self, function: Decorated) -> Decorated:
        """Optional. It returns the flops of one run, or a dict with `flops`, `bytes` or both."""
        return self._keep("work", function)

    def tolerance(self, function: Decorated) -> Decorated:
        """Optional. It returns the relative error to allow, or None for the measured tolerance."""
        return self._keep("tolerance", function)

    def _keep(self, role: str, function: Decorated) -> Decorated:
        if role in self.functions:
            raise ValueError(f"{self.name} has its {role} already")
        self.functions[role] = function
        return function

    def _check(self, code: Function) -> None:
        if inspect.isclass(code):
            raise TypeError(f"an implementation of {self.name} is a function, not a class")


class Builtin(_Implemented):
    """One of twinbench's own benchmarks, such as "circuit/forward".

    Its implementations are classes. `__init__(problem, axes)` is the set-up, and gets dicts.
    `load(problem)` takes another problem of the same shapes. `run()` is timed, and returns the
    outputs in a dict. An optional `fetch(result)` turns what `run` returned into that dict, outside
    the time, and an optional dict `answer` goes into the row.
    """

    def __init__(self, name: str) -> None:
        self.name = name

    def _check(self, code: Function) -> None:
        if not (inspect.isclass(code) and hasattr(code, "load") and hasattr(code, "run")):
            raise TypeError(f"an implementation of {self.name} is a class with load and run")
