"""Single values that a method takes, and that therefore pass through no command's parser."""

from __future__ import annotations

import numbers
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._errors import InputError

Number: TypeAlias = "float | np.floating[Any] | np.integer[Any]"
Count: TypeAlias = "int | np.integer[Any]"
Quantity: TypeAlias = "Number | str"
"""A number in SI units, or a text with a unit, such as "5 um"."""


def seconds(value: Quantity, name: str) -> float:
    return _core.seconds(_spelt(value), name)


def meters(value: Quantity, name: str) -> float:
    return _core.meters(_spelt(value), name)


def _spelt(value: object) -> str:
    return repr(float(value)) if isinstance(value, numbers.Real) else str(value)


def whole(value: object, name: str, remedy: str = "give one") -> int:
    """A count may be written as 1e3."""
    if isinstance(value, int | np.integer) or (isinstance(value, float | np.floating) and float(value).is_integer()):
        return int(value)
    raise InputError(f"{name}: {value!r} is not a whole number; {remedy}")
