"""Writes scipy_results.npy, which weights_test.cpp holds the stencils to. It needs NumPy and SciPy."""

from pathlib import Path

import numpy as np
from scipy import ndimage

# Array and kernel shapes as [w, z, y, x], in the order of the test.
CASES = [
    ((7,), (3,)),
    ((1,), (5,)),
    ((3,), (8,)),
    ((5, 8), (3, 3)),
    ((2, 3), (5, 7)),
    ((1, 6), (4, 2)),
    ((3, 4, 8), (3, 3, 3)),
    ((2, 1, 3), (5, 3, 4)),
    ((3, 2, 3, 4), (3, 3, 1, 5)),
]
MODES = ["nearest", "mirror", "reflect", "wrap", "constant"]


def pattern(shape: tuple[int, ...], factor: int) -> np.ndarray:
    i = np.arange(1, np.prod(shape) + 1)
    return ((i * i * factor % 101 - 50.5) / 64).reshape(shape)


results = [
    ndimage.correlate(pattern(shape, 37), pattern(kernel, 59), mode=mode, cval=0.75)
    for shape, kernel in CASES
    for mode in MODES
]
results.append(ndimage.gaussian_filter(pattern((4, 5, 9), 37), 1.3, mode="reflect"))
np.save(Path(__file__).with_name("scipy_results.npy"), np.concatenate([result.ravel() for result in results]))
