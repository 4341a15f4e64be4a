"""Random streams that give the same words on every device. Neither generator is fit for cryptography."""

from __future__ import annotations

import math
import numbers
import threading
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._console import warn
from ._errors import InputError
from ._scalars import whole

__all__ = ["MT607", "Philox", "Streams"]

_Size: TypeAlias = int | Sequence[int]


def _word(value: int, bits: int, name: str) -> int:
    if not 0 <= (word := whole(value, name)) < 1 << bits:
        raise InputError(f"{name}: {value} is out of range; give a value from 0 to 2**{bits} - 1")
    return word


class _Generator:
    def __init__(self, core: _core.Generator) -> None:
        self._core = core
        self._lock = threading.Lock()

    def integers(self, size: _Size) -> NDArray[np.uint32]:
        """The next raw 32-bit words. `size` is their number, or a shape."""
        return self._draw(self._core.integers, size)

    def uniform(self, size: _Size) -> NDArray[np.float32]:
        """On [0, 1), in steps of 2**-24."""
        return self._draw(self._core.uniform, size)

    def normal(self, size: _Size) -> NDArray[np.float32]:
        """Of mean 0 and deviation 1. They are made in pairs, so an odd size drops one."""
        return self._draw(self._core.normal, size)

    def exponential(self, size: _Size) -> NDArray[np.float32]:
        """Of mean 1."""
        return self._draw(self._core.exponential, size)

    def poisson(self, mean: float, size: _Size) -> NDArray[np.int32]:
        """Exact for any mean from 0 to 1e9."""
        if not (isinstance(mean, numbers.Real) and 0 <= float(mean) <= 1e9):
            raise InputError(f"mean: {mean} is out of range; give one value from 0 to 1e9")
        return self._draw(lambda count: self._core.poisson(count, mean), size)

    def _draw(self, fill: Callable[[int], NDArray[Any]], size: _Size) -> NDArray[Any]:
        shape = [_word(each, 40, "size") for each in (size if isinstance(size, Sequence) else [size])]
        with self._lock:
            return fill(_word(math.prod(shape), 40, "size")).reshape(shape)


class Philox(_Generator):
    """One stream of Philox4x32-10. Each `stream` and `step` of a seed gives other words."""

    def __init__(self, seed: int = 0, stream: int = 0, step: int = 0) -> None:
        super().__init__(_core.Philox(_word(seed, 64, "seed"), _word(stream, 64, "stream"), _word(step, 32, "step")))


class MT607(_Generator):
    """A Mersenne Twister of period 2**607 - 1, with the classic seeding.

    Twisters that get one seed this way start out correlated. For many of them, use `MT607.stream`.
    """

    def __init__(self, matrix_a: int, mask_b: int, mask_c: int, seed: int) -> None:
        given = {"matrix_a": matrix_a, "mask_b": mask_b, "mask_c": mask_c, "seed": seed}
        words = [_word(value, 32, name) for name, value in given.items()]
        if not _core.has_full_period(words[0]):
            warn(f"matrix_a: {words[0]:#010x} does not give the full period; take a set from MT607.stream")
        super().__init__(_core.MT607.seeded(*words))

    @classmethod
    def stream(cls, number: int, seed: int = 0) -> MT607:
        """One of many independent twisters, each with a shipped parameter set and a whole state of its own."""
        twister = cls.__new__(cls)
        _Generator.__init__(twister, _core.MT607.stream(_word(seed, 64, "seed"), _word(number, 64, "number")))
        return twister


class Streams(_Generator):
    """Many streams of a generator side by side, which fill an array on all threads or on a GPU.

    The values depend on the seed and on the sizes of the draws so far, but not on the device. They come back to NumPy.
    """

    def __init__(
        self,
        seed: int = 0,
        generator: Literal["philox", "mt607"] = "philox",
        *,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        super().__init__(_core.Streams(generator, _word(seed, 64, "seed"), device, _word(threads or 0, 10, "threads")))
