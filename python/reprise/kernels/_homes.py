"""How a kernel reads and makes the arrays of each framework, where they lie."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from reprise._frameworks import BFLOAT16, FRAMEWORKS, framework_of, owner_of
from reprise.kernels._native import native

ON_HOST = -1


@functools.cache
def dtype_name(dtype: Any) -> str:
    """NumPy's name for a type of any framework, such as "float32"."""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.")
    if dtype == "bfloat16" or np.dtype(dtype) == BFLOAT16:
        return "bfloat16"
    return str(np.dtype(dtype).name)


class Home:
    """NumPy, and whatever NumPy can read. The others differ from it."""

    # Whether the framework orders its later work after what is queued on `stream`.
    follows_stream = True

    def device(self, array: Any) -> int:
        return ON_HOST

    def stream(self, array: Any, device: int) -> int:
        return 0

    def adopt(self, array: Any) -> Any:
        """Returns it as an array with `shape` and `dtype`."""
        if type(array) is np.ndarray:
            return array
        if np.ma.is_masked(array):
            raise ValueError("the array has masked elements: fill them, or leave them out")
        return owner_of(array).download(array)

    def arrange(self, array: Any, dtype: str) -> Any:
        """Returns it in C order and of this type: itself, if it is so already."""
        if array.dtype == BFLOAT16:
            if dtype == "bfloat16":
                return np.asarray(array, order="C")
            array = FRAMEWORKS["numpy"].upload(array)
        array = np.asarray(array, dtype, order="C")
        return array if array.flags.aligned else array.copy()

    def is_writable(self, array: Any) -> bool:
        """Whether a kernel can fill it where it lies."""
        return isinstance(array, np.ndarray) and array.flags.carray

    def empty(self, shape: Sequence[int], dtype: str, like: Any, device: int) -> Any:
        return np.empty(shape, dtype)

    def export(self, array: Any) -> Any:
        """Returns what operand.hpp imports."""
        if array.dtype == BFLOAT16:
            return array.ctypes.data, array.shape, "bfloat16", False
        return array

    def result(self, array: Any, like: Any) -> Any:
        """Of an array from `empty` that is written."""
        return array


class Torch(Home):
    def __init__(self) -> None:
        self.torch = FRAMEWORKS["torch"].module

    def device(self, array: Any) -> int:
        if array.is_cuda:
            return int(array.get_device())
        if not array.is_cpu:
            raise ValueError(f"the tensor is on {array.device}: move it to the CPU or to CUDA")
        return ON_HOST

    def stream(self, array: Any, device: int) -> int:
        # As Triton asks. torch.cuda.current_stream builds an object each time.
        return int(self.torch._C._cuda_getCurrentRawStream(device))

    def adopt(self, array: Any) -> Any:
        if not array.requires_grad:
            return array
        if self.torch.is_grad_enabled():
            raise ValueError("this function has no gradient, and the tensor wants one: detach it")
        return array.detach()

    def arrange(self, array: Any, dtype: str) -> Any:
        if dtype_name(array.dtype) != dtype:
            array = array.to(getattr(self.torch, dtype))
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        return array.contiguous()

    def is_writable(self, array: Any) -> bool:
        return bool(array.is_contiguous() and not array.is_neg())

    def empty(self, shape: Sequence[int], dtype: str, like: Any, device: int) -> Any:
        wanted = getattr(self.torch, dtype)
        if shape and wanted is like.dtype:  # PyTorch parses this form in half the time.
            return like.new_empty(*shape)
        return like.new_empty(shape, dtype=wanted)

    def export(self, array: Any) -> Any:
        # Tensor.__dlpack__ is written in Python, and would also synchronise streams.
        return self.torch.to_dlpack(array)


class Cupy(Home):
    def __init__(self) -> None:
        self.cupy = FRAMEWORKS["cupy"].module

    def device(self, array: Any) -> int:
        return int(array.data.device_id)

    def stream(self, array: Any, device: int) -> int:
        return int(self.cupy.cuda.get_current_stream(device).ptr)

    def adopt(self, array: Any) -> Any:
        return array

    def arrange(self, array: Any, dtype: str) -> Any:
        if array.flags.c_contiguous and dtype_name(array.dtype) == dtype:
            return array
        with array.device:
            return array.astype(dtype, order="C")

    def is_writable(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def empty(self, shape: Sequence[int], dtype: str, like: Any, device: int) -> Any:
        if device == self.cupy.cuda.runtime.getDevice():
            return self.cupy.ndarray(shape, dtype)
        with like.device:
            return self.cupy.ndarray(shape, dtype)

    def export(self, array: Any) -> Any:
        return array.data.ptr, array.shape, dtype_name(array.dtype), True


class Jax(Home):
    """Its arrays are not to be written, and its stream is its own."""

    follows_stream = False

    def __init__(self) -> None:
        self.jax = FRAMEWORKS["jax"].module

    def device(self, array: Any) -> int:
        if isinstance(array, self.jax.core.Tracer):
            raise ValueError("JAX cannot trace this function: call it outside jit, grad and vmap")
        devices = array.devices()
        if len(devices) > 1:
            raise ValueError("the array is spread over several devices: put it on one")
        (device,) = devices
        return int(device.local_hardware_id) if device.platform == "gpu" else ON_HOST

    def adopt(self, array: Any) -> Any:
        return super().adopt(array) if self.device(array) == ON_HOST else array

    def arrange(self, array: Any, dtype: str) -> Any:
        if self.jax.dtypes.canonicalize_dtype(dtype).name != dtype:
            return super().arrange(FRAMEWORKS["jax"].download(array), dtype)
        return array.astype(dtype).block_until_ready()

    def is_writable(self, array: Any) -> bool:
        return False

    def empty(self, shape: Sequence[int], dtype: str, like: Any, device: int) -> Any:
        if device == ON_HOST:
            return np.empty(shape, dtype)
        return native("device").empty(shape, dtype, device)

    def export(self, array: Any) -> Any:
        return array.unsafe_buffer_pointer(), array.shape, dtype_name(array.dtype), True

    def result(self, array: Any, like: Any) -> Any:
        if isinstance(array, np.ndarray):
            return self.jax.device_put(array, *like.devices())
        return self.jax.dlpack.from_dlpack(array)


class Interface:
    """Any array with a __cuda_array_interface__, which is read once."""

    def __init__(self, array: Any) -> None:
        self.array = array
        self.__cuda_array_interface__ = fields = array.__cuda_array_interface__
        if fields.get("mask") is not None:
            raise ValueError("the array has a mask: fill it, or leave those elements out")
        self.shape = tuple(fields["shape"])
        self.dtype = np.dtype(fields["typestr"])
        self.address = fields["data"][0] or 0
        self.is_read_only = bool(fields["data"][1])
        self.is_contiguous = self._has_c_order(fields.get("strides"))

    def _has_c_order(self, strides: Sequence[int] | None) -> bool:
        if strides is None or 0 in self.shape:
            return True
        expected = self.dtype.itemsize
        for length, stride in zip(reversed(self.shape), reversed(strides), strict=True):
            if length > 1 and stride != expected:
                return False
            expected *= length
        return True


class Foreign(Home):
    """Device arrays of any other maker. Their results offer DLPack."""

    follows_stream = False

    def device(self, array: Any) -> int:
        return int(native("device").device_of(self.adopt(array).address))

    def stream(self, array: Any, device: int) -> int:
        return int(array.__cuda_array_interface__.get("stream") or 0)

    def adopt(self, array: Any) -> Any:
        return array if isinstance(array, Interface) else Interface(array)

    def arrange(self, array: Any, dtype: str) -> Any:
        if array.is_contiguous and array.dtype == dtype:
            return array
        if not hasattr(array.array, "copy_to_host"):
            raise ValueError(f"the device array must be of {dtype}, and in C order")
        return super().arrange(array.array.copy_to_host(), dtype)

    def is_writable(self, array: Any) -> bool:
        return bool(array.is_contiguous and not array.is_read_only)

    def empty(self, shape: Sequence[int], dtype: str, like: Any, device: int) -> Any:
        return native("device").empty(shape, dtype, device)

    def export(self, array: Any) -> Any:
        array = self.adopt(array)
        return array.address, array.shape, dtype_name(array.dtype), True


class Numba(Foreign):
    """It has no current stream: an array has its own, and the results get the same."""

    follows_stream = True

    def empty(self, shape: Sequence[int], dtype: str, like: Any, device: int) -> Any:
        return FRAMEWORKS["numba"].module.device_array(tuple(shape), dtype, stream=like.stream)


NUMPY = Home()
_HOMES: dict[str, type[Home]] = {"torch": Torch, "cupy": Cupy, "jax": Jax, "numba": Numba}


@functools.cache
def _home_named(name: str) -> Home:
    return _HOMES.get(name, Foreign)()


@functools.cache
def home_of(kind: type) -> Home | None:
    """None if only the object itself can tell."""
    framework = framework_of(kind)
    name = framework.name if framework else ""
    if kind is Interface or hasattr(kind, "__cuda_array_interface__") or name in ("torch", "jax"):
        return _home_named(name)
    return NUMPY if framework else None


def home_of_array(array: object) -> Home:
    kind: type = type(array)
    if home := home_of(kind):
        return home
    return _home_named("") if hasattr(array, "__cuda_array_interface__") else NUMPY
