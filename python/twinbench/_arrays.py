"""NumPy's arrays as the harness's, which hold only float64 and integers."""

import ctypes
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from twinbench import _abi
from twinbench._abi import Status
from twinbench._errors import Failure, check

Host = NDArray[Any]

_TYPES = ("float64", "int64", "int32", "uint8")  # In the order of tb_type.
MAX_NAME_BYTES = 25


class Layout(NamedTuple):
    """An array as the user sees it. In the harness, a complex one has one more index."""

    dtype: str
    shape: Sequence[int]

    @property
    def kind(self) -> str:
        return np.dtype(self.dtype).kind

    @property
    def size(self) -> int:
        return math.prod(self.shape)


def layout_of(name: str, array: Host) -> Layout:
    """Refuses what the harness cannot hold."""
    kind = array.dtype.kind
    if not name.isidentifier() or len(name.encode()) > MAX_NAME_BYTES:
        trouble = f"must have a name like a variable's, of up to {MAX_NAME_BYTES} letters"
    elif kind not in "biufc":
        trouble = f"must hold numbers, and not {array.dtype}"
    elif array.ndim + (kind == "c") > _abi.MAX_RANK:
        trouble = f"may have {_abi.MAX_RANK} dimensions, or one fewer if it is complex"
    else:
        return Layout({"f": "float64", "c": "complex128"}.get(kind, array.dtype.name), array.shape)
    raise Failure(Status.SYSTEM_ERROR, f"the array '{name}' {trouble}")


def bytes_at(address: int, count: int) -> Host:
    return np.frombuffer(memoryview((ctypes.c_char * count).from_address(address)), np.uint8)


def _view(array: _abi.Array) -> Host:
    shape = [extent for extent in array.shape if extent]
    dtype = np.dtype(_TYPES[array.type])
    return bytes_at(array.data, math.prod(shape) * dtype.itemsize).view(dtype).reshape(shape)


def views(arrays: int) -> dict[str, Host]:
    """They last only as long as the harness keeps the arrays."""
    held = _abi.Arrays.from_address(arrays)
    return {array.name.decode(): _view(array) for array in held.items[: held.count]}


def add(arrays: int, name: str, layout: Layout) -> Host:
    """Gives a view of the new array, which is zeroed. One without elements is held as one zero."""
    stored = {"f": "float64", "c": "float64"}.get(layout.kind, "int64")
    stored = "uint8" if layout.dtype in ("uint8", "bool") else stored
    shape = [*layout.shape, *[2] * (layout.kind == "c")] if layout.size else []
    array = _abi.Array(name.encode(), _TYPES.index(stored), tuple(shape))
    data = ctypes.c_void_p()
    check(_abi.harness.tb_arrays_add(arrays, array, ctypes.byref(data)))
    array.data = data
    return _view(array)


def _as_laid_out(view: Host, layout: Layout) -> Host:
    numbers = view.reshape(-1).view(np.complex128) if layout.kind == "c" and layout.size else view
    return numbers.reshape(-1)[: layout.size].reshape(layout.shape)


def write(view: Host, layout: Layout, values: Host) -> None:
    view.fill(0)
    np.copyto(_as_laid_out(view, layout), values, casting="unsafe")


def read(view: Host, layout: Layout) -> Host:
    """A copy."""
    return _as_laid_out(view, layout).astype(layout.dtype)


def _mismatch(values: Host, layout: Layout) -> str | None:
    if values.shape != tuple(layout.shape):
        return f"has the shape {values.shape}, and should have {tuple(layout.shape)}"
    if values.dtype.kind not in {"c": "biufc", "f": "biuf"}.get(layout.kind, "biu"):
        return f"holds {values.dtype}, where the oracle's holds {layout.dtype}"
    if layout.kind in "biu" and not np.array_equal(values.astype(layout.dtype), values):
        return f"has numbers beyond {layout.dtype}, which the oracle's holds"
    return None


def deliver(output: int, layouts: Mapping[str, Layout], results: Mapping[str, Host]) -> None:
    """Writes an implementation's results into the harness's output."""
    if len(results) == len(layouts) == 1:
        results = dict(zip(layouts, results.values(), strict=True))
    for name, view in views(output).items():
        if name not in results:
            raise Failure(Status.NO_ANSWER, f"it gave {', '.join(results)}, but no '{name}'")
        if trouble := _mismatch(results[name], layouts[name]):
            raise Failure(Status.NO_ANSWER, f"its '{name}' {trouble}")
        write(view, layouts[name], results[name])
