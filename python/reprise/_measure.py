"""Times a function."""

import functools
import inspect
import json
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import numpy as np

from _reprise import core
from reprise._frameworks import NUMPY, owner_of
from reprise._parts import members

_PLAIN = {bool, int, float, complex, str, type(None)}


class MeasurementError(RuntimeError):
    """The time could not be trusted."""


@dataclass(frozen=True)
class Kernel:
    """One kernel's part in a call, or that of one kind of copy."""

    name: str
    launches: float
    seconds: float
    share: float
    launch: dict[str, Any] | None
    """Of its longest launch: grid, block, registers, local_bytes and shared_bytes."""
    bytes: float | None


class Measurement:
    """The time of one call. As text, it has the interval and the longest kernels."""

    def __init__(self, native: core.Measurement, result: Any) -> None:
        record = json.loads(native.record())
        timing, trace = record["seconds"], record["trace"] or {}
        self.native = native
        self.result = result
        """What the last call returned."""
        self.seconds: float = timing["median"]
        """On a GPU its busy time and one launch, unless the host's work makes that flatter."""
        self.low: float = timing["low"]
        self.high: float = timing["high"]
        """With `low`, a 95% interval of the median."""
        self.samples: list[float] = timing["samples"]
        self.busy_seconds: float | None = trace.get("busy_seconds")
        self.wall_seconds: float = trace.get("wall_seconds", self.seconds)
        self.joules: float | None = record["energy"]["joules"]
        """None where there is no counter."""
        self.kernels = [Kernel(**kernel) for kernel in trace.get("kernels", [])]
        """The longest first."""
        self.method: str = timing["method"]

    def __str__(self) -> str:
        return str(self.native)

    def __repr__(self) -> str:
        return f"<{self}>"


def finish(result: Any) -> bool:
    """Does what the call put off. Returns whether there might have been any such work."""
    if inspect.isgenerator(result) or inspect.iscoroutine(result):
        result.close()
    elif not isinstance(result, map | filter):
        return _finish_parts(result)
    raise TypeError(f"the function returns a {type(result).__name__}, so it has done no work")


def _finish_parts(result: Any) -> bool:
    if isinstance(result, Future):
        finish(result.result())
        return True
    if (parts := members(result)) is not None:
        return sum(map(finish, parts.values())) > 0
    if isinstance(result, list | tuple):
        return not set(map(type, result)) <= _PLAIN and sum(map(finish, result)) > 0
    if type(result) in _PLAIN or isinstance(result, np.generic):
        return False
    if (owner := owner_of(result)) is not NUMPY or hasattr(result, "__array__"):
        return owner.finish(result) is not result or owner.name == "jax"
    if not (jax := sys.modules.get("jax")):
        return False
    leaves = jax.tree_util.tree_leaves([result, getattr(result, "__dict__", None)])
    return bool([leaf.block_until_ready() for leaf in leaves if isinstance(leaf, jax.Array)])


def _leaves_a_thread(function: Callable[[], object]) -> bool:
    before = set(threading.enumerate())
    finish(function())
    return bool(set(threading.enumerate()) - before)


def measure(
    function: Callable[..., object],
    *arguments: object,
    setup: Callable[[], object] | None = None,
    energy: bool = True,
    device: int | None = None,
) -> Measurement:
    """Calls `function(*arguments)` many times, and returns the time of one call.

    The first call is not timed, so compilation and autotuning stay out. If it uses a GPU, each
    sample has a cold L2 cache, and all kernels and copies count, on whatever stream. Return the
    result, so that a lazy one is waited for. `setup` is called before each sample, and is not
    timed. `device` is the GPU that it uses, if that is not the current one.

    Raises MeasurementError if work escapes the clock, or another process keeps the GPU busy.
    """
    if not callable(function):
        kind = type(function).__name__
        raise TypeError(f"measure needs a function, such as `lambda: f(x)`, and not a {kind}")
    if arguments:
        function = functools.partial(function, *arguments)
    threads = set(threading.enumerate())
    native, result, was_finished = core.measure(function, finish, setup, energy, device)
    if native.fault is not None:
        raise MeasurementError(native.fault)
    if not was_finished and finish(result):
        raise MeasurementError("its last result puts off its work, though an earlier one did not")
    if set(threading.enumerate()) - threads:
        if setup:
            setup()
        if _leaves_a_thread(function):
            raise MeasurementError("each call leaves a thread running, whose work is not timed")
    return Measurement(native, result)
