"""A case's inputs, in its precision and on its device."""

import ctypes
from typing import Any

import numpy as np
from twinbench import _abi
from twinbench._arrays import Host, Layout
from twinbench._errors import check
from twinbench._libraries import DTYPES, Block, NumPy
from twinbench._problem import Manifest
from twinbench.declarations import Skip


def _dtype_in(precision: str, layout: Layout) -> str:
    dtypes = DTYPES[precision]
    dtype = {"f": dtypes.real, "c": dtypes.complex}.get(layout.kind, layout.dtype)
    if dtype is None:
        raise Skip(f"there are no complex numbers in {precision}")
    return dtype


def _encode(values: Host, dtype: str) -> Host:
    """The numbers are rounded already, and bfloat16 is the upper half of a float32."""
    if dtype == "bfloat16":
        values = (values.astype(np.float32).reshape(-1).view(np.uint32) >> 16).astype(np.uint16)
    else:
        values = values.astype(dtype)
    return np.ascontiguousarray(values).reshape(-1).view(np.uint8)


class Inputs:
    """They stay in the same memory when another problem is loaded."""

    def __init__(self, library: NumPy, precision: str, context: int, problem: int) -> None:
        pools = _abi.Context.from_address(context)
        self._library = library
        self._pool = pools.host if library.copies_inputs else pools.device
        memory = self._pool.contents.memory
        self._copy = (memory.contents if memory else _abi.host_memory).copy
        self._layouts = Manifest.of(problem).inputs
        self._dtypes = {name: _dtype_in(precision, each) for name, each in self._layouts.items()}
        self._blocks: dict[str, Block] = {}
        self._spares: dict[str, Block] = {}  # Whole copies of those that a run overwrites.
        self._reshaped: set[str] = set()  # Those whose shape or strides it changes.
        self._encoded: dict[str, Host] = {}
        self.values: dict[str, Any] = {}
        self.load(problem)

    def load(self, problem: int) -> None:
        manifest = Manifest.of(problem)
        self.values.update(manifest.constants)
        for name, values in manifest.read_inputs(problem).items():
            data = self._encoded[name] = _encode(values, self._dtypes[name])
            if name not in self._blocks:
                self._blocks[name] = self._take(data.size)
            for block in filter(None, [self._blocks[name], self._spares.get(name)]):
                check(self._copy(block.address, data.ctypes.data, data.size))
            if name not in self.values or self._library.copies_inputs:
                self._wrap(name)

    def find_overwritten(self) -> bool:
        """After a run: whether it changed any input. Those get a spare copy."""
        for name, data in self._encoded.items():
            if self._library.is_reshaped(self.values[name], self._layouts[name].shape):
                self._reshaped.add(name)
            if self._has_changed(name):
                self._spares[name] = self._take(data.size)
                check(self._copy(self._spares[name].address, data.ctypes.data, data.size))
        return bool(self._spares or self._reshaped)

    def restore(self) -> None:
        for name, spare in self._spares.items():
            check(self._copy(self._blocks[name].address, spare.address, spare.size))
        for name in (*self._spares, *self._reshaped):
            self._wrap(name)

    def holding(self, result: Any) -> str | None:
        """The input whose memory the result lies in."""
        address = self._library.address(result)
        for name, block in self._blocks.items():
            if 0 <= address - block.address < block.size:
                return name
        return None

    def is_untouched(self, name: str | None) -> bool:
        return name is not None and name not in self._spares

    def _take(self, size: int) -> Block:
        address = ctypes.c_void_p()
        check(_abi.harness.tb_pool_take(self._pool, max(size, 1), 1, ctypes.byref(address)))
        return Block(address.value or 0, size)

    def _wrap(self, name: str) -> None:
        shape = self._layouts[name].shape
        self.values[name] = self._library.wrap(self._blocks[name], self._dtypes[name], shape)

    def _has_changed(self, name: str) -> bool:
        if self._library.copies_inputs:  # JAX takes over an input that is donated to it.
            return bool(self.values[name].is_deleted())
        now = np.empty_like(self._encoded[name])
        check(self._copy(now.ctypes.data, self._blocks[name].address, now.size))
        return not np.array_equal(now, self._encoded[name])
