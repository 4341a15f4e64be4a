"""Arrays of any library, on their way in and out."""

from __future__ import annotations

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

ArrayLike: TypeAlias = Any
"""Whatever NumPy makes an array of; where a function says so, also an array on a GPU."""

_CUDA, _CUDA_MANAGED = 2, 13  # DLPack's kinds of device


def on_gpu(value: object) -> bool:
    place = getattr(value, "__dlpack_device__", None)
    return place is not None and not isinstance(value, np.ndarray) and place()[0] in (_CUDA, _CUDA_MANAGED)


def _plain(value: ArrayLike) -> ArrayLike:
    """PyTorch shares no tensor that has a gradient, and Pillow shares a palette's indices in place of its colours."""
    if hasattr(value, "getpalette") and value.mode in ("P", "PA", "CMYK", "YCbCr", "HSV"):
        return value.convert("RGBA")
    return value.detach() if hasattr(value, "detach") else value


def on_host(value: ArrayLike, name: str) -> NDArray[Any]:
    """A view wherever the library can read one, and else a copy. Masked values become NaN."""
    if on_gpu(value):
        raise InputError(f"{name}: the array lies on a GPU, but is needed on the host; copy it there first")
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        value = np.ma.filled(value.astype(float), np.nan)
    try:
        array = np.asarray(_plain(value))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: this is no array ({error}); give one of numbers") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name}: this holds {array.dtype}; give an array of booleans, integers or reals")
    dtype = np.dtype(float) if array.itemsize > 8 else array.dtype.newbyteorder("=")
    usable = array.flags.aligned and all(stride % array.itemsize == 0 for stride in array.strides)
    return array if usable and dtype == array.dtype else array.astype(dtype, order="C")


def anywhere(value: ArrayLike, name: str) -> ArrayLike:
    """As `on_host`, but what lies on a GPU stays there."""
    return _plain(value) if on_gpu(value) else on_host(value, name)


def like(model: object, array: object) -> ArrayLike:
    """`array` in the library that `model` belongs to, without a copy."""
    if hasattr(model, "__dlpack__") and not isinstance(model, np.ndarray):
        for kind in type(model).__mro__:
            library = sys.modules.get(kind.__module__.partition(".")[0])
            if library is not None and hasattr(library, "from_dlpack"):
                return library.from_dlpack(array)
    return array


def finite(value: ArrayLike, name: str) -> NDArray[np.float64]:
    """A copy in double precision."""
    array = on_host(value, name).astype(np.float64, order="C")
    if not np.isfinite(array).all():
        raise InputError(f"{name}: a value is not finite; give numbers")
    return array


def spread(value: ArrayLike, shape: tuple[int, ...], name: str, meaning: str) -> NDArray[np.float64]:
    """`value` broadcast to `shape`, of which `meaning` tells the user."""
    array = finite(value, name)
    try:
        return np.array(np.broadcast_to(array, shape), order="C")
    except ValueError:
        raise InputError(f"{name}: the shape {array.shape} does not fit; give {shape}, {meaning}") from None
