"""One call of a kernel, on the arrays of any framework. call.hpp is its other half."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from reprise.kernels._homes import NUMPY, ON_HOST, dtype_name, home_of, home_of_array
from reprise.kernels._native import native

__all__ = ["Array", "Call", "Device", "Operand", "Place", "dtype_name", "native"]

Array: TypeAlias = Any
Device: TypeAlias = Literal["cpu", "cuda"] | None
Operand: TypeAlias = object
Place: TypeAlias = tuple[str, str, int, int, bool]


class Call:
    """Finds the framework, the device and the stream from the user's arrays.

    Results go where the first device array is, or else to the first framework that is not NumPy.
    Among `arrays` there may be None, numbers, strings and lists.
    """

    __slots__ = ("device", "home", "like", "place")

    def __init__(self, name: str, *arrays: object, device: Device = None) -> None:
        if device not in (None, "cpu", "cuda"):
            raise ValueError(f'device must be "cpu", "cuda" or None, not {device!r}')
        self.home, self.like, self.device = NUMPY, None, ON_HOST
        for array in arrays:
            home = home_of_array(array)
            if home is NUMPY:
                continue
            index = home.device(array)
            if self.device == ON_HOST:
                if index != ON_HOST or self.home is NUMPY:
                    self.home, self.like, self.device = home, array, index
            elif index != ON_HOST and (index != self.device or home is not self.home):
                raise ValueError("the device arrays must be of one framework, and on one GPU")
        stream = 0 if self.device == ON_HOST else self.home.stream(self.like, self.device)
        self.place: Place = (name, device or "", self.device, stream, not self.home.follows_stream)

    @property
    def is_on_device(self) -> bool:
        """Whether the results will be."""
        return self.device != ON_HOST

    def adopt(self, array: object) -> Array:
        """Returns it with `shape` and `dtype`, to choose a type by. See `dtype_name`."""
        return home_of_array(array).adopt(array)

    def take(self, array: object, dtype: str | None = None) -> Array:
        """Returns an input for `run`, in C order and of this type. It is copied only if need be."""
        adopted = self.adopt(array)
        own = dtype_name(adopted.dtype)
        if own != dtype:
            if not own.startswith(("float", "complex", "int", "uint", "bool", "bfloat")):
                raise ValueError(f"{self.place[0]} needs an array of numbers, not of {own}")
            if dtype and own.startswith("complex") and not dtype.startswith("complex"):
                raise ValueError(f"{self.place[0]} needs real numbers, not {own}")
        return home_of_array(adopted).arrange(adopted, dtype or own)

    def take_output(self, array: Array) -> Array:
        """Returns the user's own array for `run` to fill."""
        home = home_of_array(array)
        adopted = array if home is NUMPY else home.adopt(array)
        if not home.is_writable(adopted) or not getattr(adopted.dtype, "isnative", True):
            raise ValueError("out must be an array that can be written, in C order")
        return adopted

    def empty(self, shape: Sequence[int], dtype: str) -> Array:
        """Returns an output for `run` to fill, and then for `give`."""
        return self.home.empty(shape, dtype, self.like, self.device)

    def run(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls function(place, *arguments). Arrays become Operands, in a dict or a list too."""
        return function(self.place, *map(_exported, arguments))

    def export(self, array: Array) -> Operand:
        """For an array that a running function asks for."""
        return _exported(array)

    def give(self, array: Array) -> Array:
        """Returns an output as the user's framework has it. NumPy's scalar stands for no axes."""
        if self.home is NUMPY:
            return array if array.ndim else array[()]
        return self.home.result(array, self.like)


def _exported(argument: Any) -> object:
    kind: type = type(argument)
    return _exporter_of(kind)(argument)


@functools.cache
def _exporter_of(kind: type) -> Callable[[Any], object]:
    if (home := home_of(kind)) and not issubclass(kind, np.generic):
        return home.export
    if kind is dict:
        return lambda named: {name: _exported(value) for name, value in named.items()}
    if kind is list:
        return lambda members: list(map(_exported, members))
    return lambda other: other
