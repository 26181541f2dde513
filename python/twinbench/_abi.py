"""The harness's library, and the structs of twinbench.h and harness/python/python.h."""

import ctypes
import json
import sys
import sysconfig
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
)
from enum import IntEnum
from pathlib import Path
from typing import Any

API_VERSION = 2
MAX_RANK = 8
MAX_ARRAYS = 16


class Status(IntEnum):
    OK = 0
    BAD_INPUT = 1
    UNSUPPORTED = 2
    NO_ANSWER = 3
    NO_MEMORY = 4
    SYSTEM_ERROR = 5


class AxisKind(IntEnum):
    INTEGERS = 0
    REALS = 1
    NAMES = 2


class Memory(Structure):
    _fields_ = (
        ("allocate", c_void_p),
        ("release", c_void_p),
        ("copy", CFUNCTYPE(c_int, c_void_p, c_void_p, c_size_t)),
        ("fill", c_void_p),
    )


class Pool(Structure):
    _fields_ = (
        ("memory", POINTER(Memory)),
        ("blocks", c_void_p),
        ("bytes", c_size_t),
        ("guarded", c_bool),
    )


class Array(Structure):
    _fields_ = (
        ("name", c_char * 32),
        ("type", c_int),
        ("shape", c_int64 * MAX_RANK),
        ("indices", c_char_p),
        ("data", c_void_p),
    )


class Arrays(Structure):
    _fields_ = (("count", c_int), ("items", Array * MAX_ARRAYS), ("pool", Pool))


class Context(Structure):
    _fields_ = (
        ("host", POINTER(Pool)),
        ("device", POINTER(Pool)),
        ("stream", c_void_p),
        ("observer", c_void_p),
    )


# The callbacks get addresses, which cost the least to pass.
Supports = CFUNCTYPE(c_int, c_void_p)
Pair = CFUNCTYPE(c_int, c_void_p, c_void_p)
Triple = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)
Quadruple = CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p, c_void_p)
Teardown = CFUNCTYPE(None, c_void_p)
Vary = CFUNCTYPE(c_int, c_void_p, c_void_p, c_uint64, c_void_p)
Truth = CFUNCTYPE(c_int, c_void_p, c_void_p, c_double, c_void_p)
Loader = CFUNCTYPE(c_int, c_char_p, POINTER(c_void_p))


class Implementation(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("summary", c_char_p),
        ("device", c_int),
        ("on_request", c_bool),
        ("state_bytes", c_size_t),
        ("supports", Supports),
        ("setup", Quadruple),
        ("poison", Pair),
        ("run", Pair),
        ("fetch", Quadruple),
        ("teardown", Teardown),
        ("load", Quadruple),
        ("restore", Pair),
    )


class Axis(Structure):
    _fields_ = (("name", c_char_p), ("defaults", c_char_p), ("choices", c_char_p), ("kind", c_int))


class Benchmark(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("summary", c_char_p),
        ("axes", POINTER(Axis)),
        ("precisions", c_char_p),
        ("awkward_problems", POINTER(c_char_p)),
        ("counts_flops", c_bool),
        ("implementations", POINTER(POINTER(Implementation))),
        ("build", Pair),
        ("vary", Vary),
        ("truth", Truth),
        ("shape_output", Triple),
    )


class Addition(Structure):
    _fields_ = (("benchmark", c_char_p), ("implementation", POINTER(Implementation)))


class Plugin(Structure):
    _fields_ = (
        ("version", c_int),
        ("additions", POINTER(Addition)),
        ("benchmarks", POINTER(c_void_p)),
    )


_SIGNATURES: dict[str, tuple[Any, ...]] = {  # The result's type comes first.
    "python_main": (c_int, Loader, c_int, POINTER(c_char_p)),
    "python_axes_as_json": (c_char_p, c_void_p),
    "python_note_import": (c_int, c_char_p),
    "python_gpu_index": (c_int,),
    "python_wait_for_gpu": (c_int,),
    "python_make_benchmark": (c_void_p, POINTER(Benchmark)),
    "python_round": (None, c_void_p, c_void_p, c_int64),
    "python_find_truth": (c_int, Pair, c_void_p, c_void_p, c_double, c_void_p),
    "tb_reason": (c_char_p,),
    "tb_set_reason": (None, c_char_p),
    "tb_pool_take": (c_int, POINTER(Pool), c_int64, c_size_t, POINTER(c_void_p)),
    "tb_arrays_add": (c_int, c_void_p, Array, POINTER(c_void_p)),
    "tb_set_integer": (None, c_void_p, c_char_p, c_int64),
    "tb_set_real": (None, c_void_p, c_char_p, c_double),
    "tb_set_text": (None, c_void_p, c_char_p, c_char_p),
}


def _load_newest_cxx_runtime() -> None:
    """A process has one. Conda's packages need its own, and the harness may need the system's."""
    own = list(Path(sys.base_prefix, "lib").glob("libstdc++.so.6.0.*[0-9]"))
    folders = [Path("/usr/lib", sysconfig.get_config_var("MULTIARCH") or ""), Path("/usr/lib64")]
    others = [path for folder in folders for path in folder.glob("libstdc++.so.6.0.*[0-9]")]
    if own:
        ctypes.CDLL(str(max(own + others, key=lambda path: int(path.suffix[1:]))))


_load_newest_cxx_runtime()
harness = ctypes.CDLL(str(Path(__file__).with_name("libharness.so")))
for _name, (_result, *_arguments) in _SIGNATURES.items():
    getattr(harness, _name).restype = _result
    getattr(harness, _name).argtypes = _arguments

host_memory = Memory.in_dll(harness, "tb_host_memory")


def read_axes(axes: int) -> dict[str, Any]:
    values: dict[str, Any] = json.loads(harness.python_axes_as_json(axes))
    return values


def set_answer(answer: int, name: str, value: float | str) -> None:
    if isinstance(value, str):
        harness.tb_set_text(answer, name.encode(), value.encode())
    elif isinstance(value, int):
        harness.tb_set_integer(answer, name.encode(), value)
    else:
        harness.tb_set_real(answer, name.encode(), float(value))
