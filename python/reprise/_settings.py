"""Turns keyword arguments into the text and the files that the command line would be given."""

import functools
import keyword
import numbers
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from _reprise import core
from reprise._frameworks import NUMPY, owner_of

_OTHER_TYPE_NAMES = {"half": "f16", "single": "f32", "double": "f64", "float": "f64"}
_LONG_KIND = re.compile(r"^(b?f(?=loat|p)|c(?=omplex)|u(?=int)|i(?=nt))[a-z]+(?=\d+$)")


class FileText(NamedTuple):
    """The contents of a text file."""

    text: str


def is_array(value: object) -> bool:
    """Whether it has axes."""
    if hasattr(value, "shape"):
        return not isinstance(value, type) and len(value.shape) > 0
    return isinstance(value, list | tuple | range) or hasattr(value, "__cuda_array_interface__")


def on_host(array: object) -> Any:
    return owner_of(array).download(array)


def type_name(dtype: object) -> str:
    """Such as f32, for "float32", "FP32" or any framework's type."""
    text = getattr(dtype, "name", None) or getattr(dtype, "__name__", None) or str(dtype)
    text = text.lower().removeprefix("torch.")
    return _OTHER_TYPE_NAMES.get(text) or _LONG_KIND.sub(r"\1", text)


def text_of(name: str, value: Any, separator: str = ",") -> str:
    if name == "dtype":
        return type_name(value)
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        sign = ":" if name in ("scan", "sweep") else "="
        return ",".join(f"{key}{sign}{text_of(name, each, ':')}" for key, each in value.items())
    if isinstance(value, list | tuple | range):
        return separator.join(text_of(name, each, ":") for each in value)
    if hasattr(value, "shape") and not isinstance(value, type):
        return text_of(name, on_host(value).tolist(), separator)
    if isinstance(value, numbers.Number):
        return str(value).removesuffix(".0") if name == "spin" else str(value)  # It is a choice.
    raise TypeError(
        f"{name} must be a number, a text, an array or a path, not {type(value).__name__}"
    )


def array_file(name: str) -> str:
    return f"<{name}>.npy"


def without_extensions(message: str) -> str:
    return message.replace(">.npy", ">")


@functools.cache
def _lists_of(workload: str) -> list[str]:
    """The parameters that are written as lists. For any other, an array stands for a file."""
    return core.list_parameters(workload)


def _waveform(value: object) -> object:
    if isinstance(value, tuple) and len(value) == 2 and all(map(is_array, value)):
        times, values = map(on_host, value)
        if times.shape != values.shape:
            raise ValueError(f"a waveform has {len(times)} times and {len(values)} values")
        return np.column_stack((times, values))
    return value


def settings_and_files(
    workload: str, parameters: Mapping[str, object]
) -> tuple[dict[str, str], dict[str, Any]]:
    """Each file that a setting names is an array or a FileText. None leaves a parameter unset."""
    settings: dict[str, str] = {}
    files: dict[str, Any] = {}
    for key, value in parameters.items():
        name = key[:-1] if key.endswith("_") and keyword.iskeyword(key[:-1]) else key
        if isinstance(value, FileText):
            settings[name] = f"<{name}>"
            files[settings[name]] = value
        elif is_array(value) and name not in _lists_of(workload):
            settings[name] = array_file(name)
            files[settings[name]] = _waveform(value) if workload == "spin" else value
        elif value is not None:
            settings[name] = text_of(name, value)
    return settings, files


def settings_with_files_in(
    folder: Path, workload: str, parameters: Mapping[str, object]
) -> dict[str, str]:
    """Writes the arrays among the parameters there."""
    settings, files = settings_and_files(workload, parameters)
    for name, text in settings.items():
        if text in files:
            array = NUMPY.upload(on_host(files[text]))
            if array.dtype.kind not in "biufc":
                raise ValueError(f"{name} must be an array of numbers, not of {array.dtype}")
            settings[name] = str(folder / text)
            if (workload, name) == ("migrate", "input"):  # It would hash a header too.
                array.tofile(settings[name])
            else:
                np.save(settings[name], array)
    return settings


def without_folder(folder: Path, message: str) -> str:
    return without_extensions(message.replace(f"{folder}/", ""))
