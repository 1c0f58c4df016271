import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from reprise._settings import array_file, is_array, on_host, text_of, without_extensions
from reprise.kernels._arrays import Array, Call, Device, dtype_name, native
from reprise.kernels._settings import numpy_type

# A name's kind: an array's shape and type, or for a number, one like it.
_Kind = tuple[tuple[int, ...], str] | str
_KEPT_FORMULAS = 256
# By formula and boundary: the latest short call on NumPy's arrays.
_shortcuts: dict[tuple[str, str | None], Callable[[dict[str, Any]], Any]] = {}


class _Compiled(NamedTuple):
    formula: Any
    dtypes: dict[str, str]  # That it takes its arrays in.
    names: list[str]  # Of those and of its numbers, in the order in which it takes them.
    shape: tuple[int, ...]
    dtype: str


@functools.lru_cache(maxsize=_KEPT_FORMULAS)
def _compile(*kinds: tuple[str, _Kind]) -> _Compiled:
    settings = {name: kind if isinstance(kind, str) else array_file(name) for name, kind in kinds}
    files = {array_file(name): kind for name, kind in kinds if not isinstance(kind, str)}
    shapes = {shape for shape, _ in files.values()}
    if len(shapes) == 1 and 0 in (empty := shapes.pop()):
        return _compile_for_empty(kinds, empty)
    try:
        formula = native("jit").compile(settings, files)
    except ValueError as error:
        raise ValueError(without_extensions(str(error))) from None
    dtypes = {name: numpy_type(dtype) for name, (_, dtype) in formula.arrays().items()}
    shape, dtype = formula.result()
    return _Compiled(formula, dtypes, formula.names(), tuple(shape), numpy_type(dtype))


def _compile_for_empty(kinds: Sequence[tuple[str, _Kind]], shape: tuple[int, ...]) -> _Compiled:
    """Arrays of one element give the result's type."""
    ones = (1,) * len(shape)
    compiled = _compile(
        *((name, kind if isinstance(kind, str) else (ones, kind[1])) for name, kind in kinds)
    )
    if compiled.formula.reduces():
        raise ValueError("the arrays are empty, so there is nothing to reduce")
    return compiled._replace(shape=shape + compiled.shape[len(shape) :])


def evaluate(
    formula: str,
    /,
    *,
    dtype: object = None,
    boundary: str | None = None,
    shape: Sequence[int] | None = None,
    device: Device = None,
    **names: Array,
) -> Array:
    """Evaluates a formula on each element of arrays of one shape, in one pass over them.

    Each of its names is a keyword: an array or a number. `sum`, `mean`, `min` or `max` around it
    reduces the results in 64 bits. `u[-1, 0]` is a neighbour, and past an edge `boundary` is
    "clamp", "periodic" or "zero". `dtype` is that of all real numbers, by default the widest of the
    arrays. Without arrays, `shape` is the result's. docs/formulas.md has the language.

    It is compiled once for each set of types and shapes, and new numbers cost nothing. Device
    arrays are read where they lie, and the call does not wait. Host arrays stay on the CPU unless
    `device="cuda"`. NaN and infinity pass through.

    >>> u = np.array([0.0, 1.0, 4.0, 9.0])
    >>> reprise.evaluate("(u[-1] - 2*u + u[1]) / h^2", u=u, h=1, boundary="periodic")
    array([ 10.,   2.,   2., -14.])
    """
    is_usual = dtype is None and shape is None and device in (None, "cpu")
    is_usual = is_usual and type(formula) is str and (boundary is None or type(boundary) is str)
    if is_usual and (shortcut := _shortcuts.get((formula, boundary))):
        result = shortcut(names)
        if result is not None:
            return result

    call = Call("evaluate", *names.values(), device=device)
    kinds: list[tuple[str, _Kind]] = [("formula", text_of("formula", formula))]
    for option, value in ("dtype", dtype), ("boundary", boundary), ("shape", shape):
        if value is not None:
            kinds.append((option, text_of(option, value)))
    numbers: dict[str, tuple[float, ...]] = {}
    for name, value in names.items():
        if is_array(value):
            names[name] = array = call.adopt(value)
            kinds.append((name, (tuple(array.shape), _type_of(call, name, array))))
        else:
            numbers[name] = _parts_of(call, name, value)
            kinds.append((name, "1" if len(numbers[name]) == 1 else "1j"))
    compiled = _compile(*kinds)
    arrays = {name: call.take(names[name], wanted) for name, wanted in compiled.dtypes.items()}
    scalars = [part for name in compiled.names for part in numbers.get(name, ())]
    result = call.empty(compiled.shape, compiled.dtype)
    if 0 not in compiled.shape:
        call.run(native("jit").evaluate, compiled.formula, arrays, scalars, result)
        if is_usual and _can_be_repeated(compiled, names, arrays, result):
            if len(_shortcuts) >= _KEPT_FORMULAS:
                _shortcuts.clear()
            ordered = {name: names[name] for name in compiled.names}
            _shortcuts[formula, boundary] = compiled.formula.shortcut(ordered, result)
    return call.give(result)


def _can_be_repeated(
    compiled: _Compiled, names: dict[str, Any], taken: dict[str, Array], result: Array
) -> bool:
    """Whether the call was short, and none of its arguments had to be converted."""
    return (
        type(result) is np.ndarray
        and compiled.formula.is_short()
        and all(
            type(value) is np.ndarray and value is taken[name]
            if name in taken
            else isinstance(value, float | int)
            for name, value in names.items()
        )
    )


def _type_of(call: Call, name: str, array: Array) -> str:
    dtype = dtype_name(array.dtype)
    if dtype.startswith(("str", "bytes", "object")):
        raise ValueError(f"{name} must be an array of numbers, not of {dtype}")
    if dtype == "uint64" and (call.take(array, "int64") < 0).any():
        raise ValueError(f"'{name}' holds an integer past 2^63")
    return dtype


def _parts_of(call: Call, name: str, number: Any) -> tuple[float, ...]:
    if type(number) is float:
        return (number,)
    if hasattr(number, "shape"):
        call.adopt(number)  # It refuses to lose a gradient.
        number = on_host(number).item()
    if not hasattr(number, "imag"):
        raise TypeError(f"{name} must be a number or an array, not {type(number).__name__}")
    return (float(number.real), number.imag) if number.imag else (float(number.real),)
