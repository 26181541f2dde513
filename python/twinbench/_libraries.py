"""What differs between the array libraries. Each is imported only when a case needs it."""

import importlib
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from twinbench._abi import Status, harness
from twinbench._arrays import Host, bytes_at
from twinbench._errors import Failure
from twinbench.declarations import Skip


class Dtype(NamedTuple):
    real: str
    complex: str | None
    bytes: int


DTYPES = {
    "double": Dtype("float64", "complex128", 8),
    "single": Dtype("float32", "complex64", 4),
    "tf32": Dtype("float32", None, 4),
    "bf16": Dtype("bfloat16", None, 2),
    "half": Dtype("float16", None, 2),
}


class Block(NamedTuple):
    """Bytes from one of the harness's pools, which lie between guard bytes."""

    address: int
    size: int


class _DeviceBytes:
    def __init__(self, block: Block) -> None:
        self.__cuda_array_interface__ = {
            "shape": (block.size,),
            "typestr": "|u1",
            "data": (block.address, False),
            "version": 2,
        }


def _junk(is_real: bool) -> float:
    return np.nan if is_real else 85


class NumPy:
    """The others replace what they do differently. On a GPU they use the harness's stream."""

    name = "numpy"
    precisions: Sequence[str] = ("double", "single", "half")
    copies_inputs = False  # Whether its arrays cannot be views of the harness's memory.

    def __init__(self, device: str, precision: str, stream: int) -> None:
        self.module: Any = importlib.import_module(self.name)
        self.on_gpu = device == "gpu"

    def wrap(self, block: Block, dtype: str, shape: Sequence[int]) -> Any:
        return bytes_at(*block).view(dtype).reshape(shape)

    def finish(self, result: Any) -> Any:
        """Makes a result exist. What is no plain array could put its work off until it is read."""
        return result if type(result) is np.ndarray else np.array(result)

    def address(self, result: Any) -> int:
        return int(result.ctypes.data)

    def is_reshaped(self, array: Any, shape: Sequence[int]) -> bool:
        return tuple(array.shape) != tuple(shape) or not array.flags.c_contiguous

    def copy(self, result: Any) -> Any:
        return result.copy()

    def to_host(self, result: Any) -> Host:
        return np.asarray(result)

    def spoil(self, result: Any) -> Any:
        """Gives it back with nothing of its numbers left, in place if that can be done."""
        result = result if result.flags.writeable else result.copy()
        result.fill(_junk(result.dtype.kind in "fc"))
        return result

    def _refuse(self, result: Any) -> Failure:
        return Failure(
            Status.NO_ANSWER,
            f"it returned a {type(result).__name__}, and not a plain array of {self.name}",
        )


class Torch(NumPy):
    name = "torch"
    precisions = tuple(DTYPES)

    def __init__(self, device: str, precision: str, stream: int) -> None:
        super().__init__(device, precision, stream)
        if self.on_gpu and not self.module.cuda.is_available():
            raise Skip("this build of torch cannot use the GPU")
        if self.on_gpu:
            self.module.cuda.set_device(harness.python_gpu_index())
            self.module.cuda.set_stream(self.module.cuda.ExternalStream(stream))
        self.module.backends.cuda.matmul.allow_tf32 = precision == "tf32"
        self.module.backends.cudnn.allow_tf32 = precision == "tf32"

    def wrap(self, block: Block, dtype: str, shape: Sequence[int]) -> Any:
        torch = self.module
        if block.size == 0:
            device = "cuda" if self.on_gpu else "cpu"
            return torch.empty(shape, dtype=getattr(torch, dtype), device=device)
        if self.on_gpu:
            flat = torch.as_tensor(_DeviceBytes(block), device="cuda")
        else:
            flat = torch.from_numpy(bytes_at(*block))
        return flat.view(getattr(torch, dtype)).view(shape)

    def finish(self, result: Any) -> Any:
        if type(result) is self.module.Tensor:
            return result
        if isinstance(result, self.module.Tensor):
            raise self._refuse(result)
        return self.module.from_numpy(np.array(result))

    def address(self, result: Any) -> int:
        return int(result.data_ptr())

    def is_reshaped(self, array: Any, shape: Sequence[int]) -> bool:
        return tuple(array.shape) != tuple(shape) or not array.is_contiguous()

    def copy(self, result: Any) -> Any:
        return result.clone(memory_format=self.module.contiguous_format)

    def to_host(self, result: Any) -> Host:
        host = result.detach().cpu()
        host = host.float() if host.dtype == self.module.bfloat16 else host
        return np.asarray(host.resolve_conj().resolve_neg().numpy())

    def spoil(self, result: Any) -> Any:
        result = self.copy(result) if 0 in result.stride() else result
        with self.module.inference_mode():
            return result.fill_(_junk(result.is_floating_point() or result.is_complex()))


class CuPy(NumPy):
    name = "cupy"

    def __init__(self, device: str, precision: str, stream: int) -> None:
        super().__init__(device, precision, stream)
        self.module.cuda.Device(harness.python_gpu_index()).use()
        self.module.cuda.ExternalStream(stream).use()

    def wrap(self, block: Block, dtype: str, shape: Sequence[int]) -> Any:
        cuda = self.module.cuda
        memory = cuda.UnownedMemory(block.address, block.size, None, harness.python_gpu_index())
        return self.module.ndarray(tuple(shape), dtype, cuda.MemoryPointer(memory, 0))

    def finish(self, result: Any) -> Any:
        return result if type(result) is self.module.ndarray else self.module.array(result)

    def address(self, result: Any) -> int:
        return int(result.data.ptr)

    def to_host(self, result: Any) -> Host:
        return np.asarray(result.get())

    def spoil(self, result: Any) -> Any:
        result.fill(_junk(result.dtype.kind in "fc"))
        return result


class Jax(NumPy):
    name = "jax"
    precisions = tuple(DTYPES)
    copies_inputs = True

    def __init__(self, device: str, precision: str, stream: int) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        super().__init__(device, precision, stream)
        self.module.config.update("jax_cpu_enable_async_dispatch", False)
        try:
            devices = self.module.devices(device)
        except RuntimeError as error:
            raise Skip(f"this build of jax cannot use the {device.upper()}") from error
        self._device = devices[harness.python_gpu_index() if self.on_gpu else 0]
        products = "tensorfloat32" if precision == "tf32" else "highest"
        self.module.config.update("jax_enable_x64", precision == "double")
        self.module.config.update("jax_default_matmul_precision", products)
        self.module.config.update("jax_default_device", self._device)

    def wrap(self, block: Block, dtype: str, shape: Sequence[int]) -> Any:
        host = bytes_at(*block).view(self.module.numpy.dtype(dtype)).reshape(shape)
        if dtype in ("int64", "uint64") and np.any(host.astype(dtype.replace("64", "32")) != host):
            self.module.config.update("jax_enable_x64", True)
        return self.module.device_put(host.copy(), self._device).block_until_ready()

    def finish(self, result: Any) -> Any:
        if not isinstance(result, self.module.Array):
            result = self.module.device_put(np.array(result), self._device)
        return result.block_until_ready()

    def address(self, result: Any) -> int:
        return 0

    def is_reshaped(self, array: Any, shape: Sequence[int]) -> bool:
        return False

    def to_host(self, result: Any) -> Host:
        host = np.asarray(result.copy())  # The array itself would keep its copy on the host.
        return host.astype(np.float32) if host.dtype.name == "bfloat16" else host

    def spoil(self, result: Any) -> Any:
        return self.module.numpy.full_like(result, _junk(result.dtype.kind not in "biu"))


LIBRARIES = {library.name: library for library in (NumPy, Torch, CuPy, Jax)}
