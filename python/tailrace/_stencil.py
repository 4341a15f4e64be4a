from __future__ import annotations

from collections.abc import Sequence

from . import _core
from ._arrays import ArrayLike, anywhere, like
from ._console import Console
from ._scalars import Number, whole


def stencil(
    array: ArrayLike,
    weights: ArrayLike,
    *,
    boundary: str | Sequence[str] = "reflect",
    value: float = 0,
    steps: Number = 1,
    device: str = "auto",
    threads: int | None = None,
    quiet: bool = False,
) -> ArrayLike:
    """Correlates an array of 1 to 4 axes with `weights`, `steps` times over. One step is `scipy.ndimage.correlate`.

    `boundary` is one mode, or one for each of the array's axes. Around `a b c d` they give:

        "clamp"     a a | a b c d | d d, which SciPy calls "nearest"
        "mirror"    c b | a b c d | c b
        "reflect"   b a | a b c d | d c
        "wrap"      c d | a b c d | a b
        "constant"  v v | a b c d | v v, where v is `value`

    The result is a new array. For CuPy and PyTorch it is one of their own, and stays on their GPU.
    It is float32 for reals of up to 32 bits, and float64 for all else.
    """
    modes = [boundary] if isinstance(boundary, str) else list(boundary)
    arrays = anywhere(array, "array"), anywhere(weights, "weights")
    count = whole(steps, "steps")
    with Console(quiet) as console:
        return like(array, _core.correlate(*arrays, modes, value, count, device, threads or 0, console))
