"""Python's values as the words and files of a command. The library reads and checks those as if they were typed."""

from __future__ import annotations

import io
import json
import numbers
import os
import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeGuard

import numpy as np

from ._arrays import ArrayLike, anywhere, on_host
from ._errors import InputError

# Options that may be repeated, with the sign that joins a mapping's key to its value.
_REPEATED = {
    "boundary": "=",
    "diffusivity": "=",
    "inlet": ":",
    "outlet": "",
    "phase": "=",
    "probe": "",
    "reaction": ":",
    "wall_reaction": ":",
}
_FLAGS = {"classic", "dry_run", "invert", "overwrite", "periodic", "quiet", "resume", "terms", "vtu"}
# The keys of a case that name a file.
_FILE_KEYS = {"conductivity", "file", "fixed", "scans", "source"}
# With this first line, messages cite keys in place of lines, which the caller has never seen.
_GENERATED = "# Generated: places are keys.\n"


def is_path(value: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(value, str | os.PathLike)


def _is_array(value: object) -> bool:
    return not np.isscalar(value) and any(
        hasattr(value, way) for way in ("__array__", "__array_interface__", "__dlpack__")
    )


def _is_image(value: object) -> bool:
    """One of Pillow's that a PNG file can hold. Those of 32 bits are arrays."""
    return hasattr(value, "getpalette") and getattr(value, "mode", "") not in ("F", "I")


def _png(image: ArrayLike) -> bytes:
    file = io.BytesIO()
    storable = image.mode in ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")
    (image if storable else image.convert("RGBA")).save(file, "PNG", compress_level=1)
    return file.getvalue()


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0


def _text(value: ArrayLike, separator: str = ", ") -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if _is_list(value):
        return separator.join(_text(each) for each in value)
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    return repr(float(value)) if isinstance(value, float | np.floating) else str(value)


def _repetitions(name: str, value: ArrayLike) -> list[str]:
    if name not in _REPEATED or not _is_list(value):
        return [_text(value, "x" if name == "shape" else "" if name == "axes" else ", ")]
    if isinstance(value, Mapping):
        if any(isinstance(each, Mapping) for each in value.values()):
            raise InputError(f"{name}: a value is a dict; give it as the command's text, with : between its parts")
        return [_text(key) + _REPEATED[name] + _text(each) for key, each in value.items()]
    values = list(value)
    # One point may stand for a list of itself.
    if name == "probe" and values and not any(_is_list(each) or "," in str(each) for each in values):
        values = [values]
    return [_text(each) for each in values]


class Request:
    def __init__(self, command: str = "") -> None:
        self.words = [command]
        self.files: dict[str, Any] = {}

    def encoded(self) -> list[bytes]:
        return [os.fsencode(word) for word in self.words]

    def add_options(self, options: Mapping[str, Any]) -> None:
        for name, value in options.items():
            option = "--" + name.replace("_", "-")
            if name == "fields":
                self.words += [] if value or value is None else ["--no-fields"]
            elif name in _FLAGS:
                self.words += [option] if value else []
            elif value is not None:
                for text in _repetitions(name, os.path.expanduser(value) if name == "out" else value):
                    self.words += [f"{option}={text}"] if text else [option, ""]

    def name_of(self, value: ArrayLike, name: str) -> str:
        """What a word or a case calls a file or an array."""
        if is_path(value):
            path = os.path.expanduser(os.fsdecode(value))
            return "./" + path if path.startswith("-") else path
        if getattr(value, "n_frames", 1) > 1:
            raise InputError(f"{name}: the image has {value.n_frames} pages; give its path, or a copy() of one page")
        if _is_image(value):
            return self._hold(_png(value), name, "png")
        return self._hold(anywhere(value, name), name, "npy")

    def name_of_shape(self, value: ArrayLike, name: str) -> str:
        """The same where an array may also be the points of an outline, or the triangles of a surface."""
        if is_path(value) or _is_image(value):
            return self.name_of(value, name)
        array = on_host(value, name)
        if array.ndim == 2 and array.shape[1] == 2:
            return self._hold("".join(f"{x!r} {y!r}\n" for x, y in array.astype(float).tolist()).encode(), name, "dat")
        if array.ndim == 2 and len(array) == 2:
            raise InputError(f"{name}: the array has two rows; give an outline's points as [n, 2]")
        if array.shape[1:] == (3, 3):
            records = np.zeros(len(array), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
            records["corners"] = array
            return self._hold(bytes(80) + struct.pack("<I", len(array)) + records.tobytes(), name, "stl")
        return self._hold(array, name, "npy")

    def name_of_case(self, case: object) -> str:
        """Of a case that is a path, the text of a case file, or a mapping of its tables."""
        if isinstance(case, Mapping):
            case = self.toml(case)
        if isinstance(case, str) and "\n" in case:
            return self._hold(case.encode(), "case", "toml")
        if not is_path(case):
            raise InputError(f"case: this is a {type(case).__name__}; give a path, a dict or the text of a case file")
        return self.name_of(case, "case")

    def toml(self, tables: Mapping[str, Any]) -> str:
        return _GENERATED + "\n".join(self._entries(tables)) + "\n"

    def _entries(self, table: Mapping[str, Any]) -> list[str]:
        quote = self._toml_value
        return [f"{quote(str(key))} = {quote(value, key)}" for key, value in table.items() if value is not None]

    def _toml_value(self, value: ArrayLike, key: str = "") -> str:
        if key in _FILE_KEYS and _is_array(value):
            value = self.name_of_shape(value, "shape") if key == "file" else self.name_of(value, key)
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if is_path(value):
            return json.dumps(os.fsdecode(value), ensure_ascii=False)
        if isinstance(value, numbers.Real):
            return str(value).lower()
        if isinstance(value, Mapping):
            return "{ " + ", ".join(self._entries(value)) + " }"
        if isinstance(value, Sequence):
            return "[" + ", ".join(self._toml_value(each, key) for each in value) + "]"
        raise InputError(f"{key}: a case cannot hold a {type(value).__name__}; give a number, a text, a list or a dict")

    def _hold(self, content: object, stem: str, extension: str) -> str:
        name, number = f"{stem}.{extension}", 1
        while name in self.files:
            number += 1
            name = f"{stem}_{number}.{extension}"
        self.files[name] = content
        return name
