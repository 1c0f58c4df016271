"""What a simulation returns."""

import functools
import io
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reprise._settings import without_extensions
from reprise.kernels._arrays import Array, Call, native
from reprise.kernels._homes import NUMPY


def placed_like(like: object, values: NDArray[Any]) -> Array:
    """Returns a host array in the framework, and on the device, of another."""
    call = Call("result", like)
    if call.home is NUMPY:
        return call.give(values)
    array = call.empty(values.shape, values.dtype.name)
    call.run(native("simulation").fill, array, values)
    return call.give(array)


def _table_in(text: str) -> NDArray[np.void]:
    header, *rows = re.sub("(?<=,)(?=[,\n])", "nan", text).splitlines()
    names = header.split(",")
    # The user's names come first, and one may be spelt as a result is.
    names = [f"{name}_scanned" if name in names[i + 1 :] else name for i, name in enumerate(names)]
    columns = np.dtype([(name, float) for name in names])
    return np.loadtxt(rows, columns, delimiter=",", ndmin=1) if rows else np.empty(0, columns)


class Result:
    """Each observable, output and saved array is an attribute too: `result.energy`.

    observables: Numbers, by name. One that the run could not find is NaN.
    errors: One standard error, or the estimated truncation error, of those that have one.
    outputs: The arrays, by name.
    parameters: All that were used, with those that were found by trial.
    notes: What the review and the checks remarked, warnings included.
    implementation: The name of the code that ran.
    """

    def __init__(self, simulation: Any, outputs: dict[str, Array], like: object) -> None:
        found = simulation.observables().items()
        self.observables: dict[str, float] = {
            name: math.nan if value is None else value for name, (value, _) in found
        }
        self.errors: dict[str, float] = {
            name: error for name, (_, error) in found if error is not None
        }
        self.outputs = outputs
        self.parameters: dict[str, Any] = {
            name: without_extensions(value) if isinstance(value, str) else value
            for name, value in simulation.parameters().items()
            if value is not None
        }
        self.notes: list[str] = simulation.remarks()
        self.implementation: str = simulation.implementation
        self._like = like
        self._make_files: Callable[[], dict[str, bytes]] = simulation.files

    @functools.cached_property
    def files(self) -> dict[str, bytes]:
        """What `--save` writes beside the outputs. They are made from those when first needed."""
        return self._make_files()

    @functools.cached_property
    def tables(self) -> dict[str, NDArray[np.void]]:
        """The CSV files among them, as structured arrays: `result.tables["scan"]["energy"]`."""
        return {
            name.removesuffix(".csv"): _table_in(contents.decode())
            for name, contents in self.files.items()
            if name.endswith(".csv")
        }

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in self.observables:
            return self.observables[name]
        if name in self.outputs:
            return self.outputs[name]
        if name + ".npy" not in self.files:
            saved = [each.removesuffix(".npy") for each in self.files if each.endswith(".npy")]
            known = ", ".join([*self.observables, *self.outputs, *saved])
            raise AttributeError(f"the result has no {name}; it has {known}")
        self.__dict__[name] = placed_like(
            self._like, np.load(io.BytesIO(self.files[name + ".npy"]))
        )
        return self.__dict__[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.observables, *self.outputs]

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "files": self.files, "_make_files": None}

    def __repr__(self) -> str:
        parts = [
            f"{name}={value:.8g}" + (f" +- {self.errors[name]:.2g}" if name in self.errors else "")
            for name, value in self.observables.items()
        ]
        return f"<Result {', '.join([*parts, *self.outputs])}>"


class DoubtfulResultError(RuntimeError):
    """A simulation ran, and its result cannot be trusted. `result` has it all the same."""

    result: Result
