"""Calls a user's function with the values that its parameters name."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from twinbench._abi import Status
from twinbench._errors import Failure
from twinbench.declarations import Benchmark, Function


def bind(function: Function, offered: Mapping[str, Any]) -> Callable[[], Any]:
    """Values go by position while they can, since some compilers take them no other way."""
    positional: list[Any] = []
    named: dict[str, Any] = {}
    in_order = True
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        is_next = parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        in_order = in_order and is_next and name in offered
        if in_order:
            positional.append(offered[name])
        elif parameter.kind is parameter.VAR_KEYWORD:
            named.update({key: value for key, value in offered.items() if key not in parameters})
        elif name in offered:
            named[name] = offered[name]
        elif parameter.default is parameter.empty and parameter.kind != parameter.VAR_POSITIONAL:
            raise Failure(
                Status.SYSTEM_ERROR,
                f"{getattr(function, '__name__', 'it')} asks for '{name}', and can have only "
                + ", ".join(offered),
            )
    return functools.partial(function, *positional, **named)


def offered_axes(benchmark: Benchmark, axes: Mapping[str, Any]) -> dict[str, Any]:
    """The benchmark's own axes and the precision. The harness knows truth values as words."""
    offered = {
        name: axes[name] == "true" if isinstance(values[0], bool) else axes[name]
        for name, values in benchmark.axes.items()
    }
    for name, values in benchmark.axes.items():
        if any(isinstance(value, float) for value in values):
            offered[name] = float(offered[name])
    return {**offered, "precision": axes["precision"]}


def named_results(returned: Any) -> Mapping[str, Any]:
    if isinstance(returned, tuple):
        returned = {f"result{i}": value for i, value in enumerate(returned)}
    elif not isinstance(returned, dict):
        returned = {} if returned is None else {"result": returned}
    if not returned:
        raise Failure(Status.SYSTEM_ERROR, "it returned nothing; return the result")
    return dict(returned)
