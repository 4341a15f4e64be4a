import numpy as np
import pytest
from samples import layouts

import tailrace as tr

PADDING = {"clamp": "edge", "mirror": "reflect", "reflect": "symmetric", "wrap": "wrap", "constant": "constant"}


def plain(array, weights, modes, value):
    for axis, mode in enumerate(modes):
        widths = [(0, 0)] * array.ndim
        widths[axis] = weights.shape[axis] // 2, (weights.shape[axis] - 1) // 2
        array = np.pad(array, widths, PADDING[mode], **({"constant_values": value} if mode == "constant" else {}))
    return np.tensordot(np.lib.stride_tricks.sliding_window_view(array, weights.shape), weights, weights.ndim)


def test_random_stencils_match_a_plain_sum(device):
    random = np.random.default_rng(7)
    for _ in range(60):
        axes, steps = random.integers(1, 5), random.integers(0, 4)
        array = random.normal(size=random.integers(2, 9, axes))
        weights, modes = random.normal(size=random.integers(1, 5, axes)), list(random.choice(list(PADDING), axes))
        expected = array
        for _ in range(steps):
            expected = plain(expected, weights, modes, 1.5)
        found = tr.stencil(array, weights, boundary=modes, value=1.5, steps=steps, device=device)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12 * abs(expected).max())
        assert not np.shares_memory(found, array)


def test_many_steps_are_as_many_single_ones(device):
    array, weights = np.random.default_rng(1).random((40, 50), np.float32), [[0, 0.1, 0], [0.2, 0.4, 0.1], [0, 0.2, 0]]
    given, expected = array.copy(), array
    for _ in range(333):
        expected = tr.stencil(expected, weights, boundary="mirror", device=device)
    assert np.array_equal(tr.stencil(array, weights, boundary="mirror", steps=333, device=device), expected)
    assert np.array_equal(array, given)


@pytest.mark.parametrize("dtype", ["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"])
def test_any_type_and_order(dtype, device):
    array = np.random.default_rng(2).integers(-50, 50, (3, 4, 5, 6)).astype(dtype)
    weights = np.array([1, 0, 0], np.int8).reshape(1, 3, 1, 1)
    for same in (*layouts(array), np.broadcast_to(array[:1], array.shape)):
        found = tr.stencil(same, weights, boundary="wrap", device=device)
        assert found.dtype == (np.float32 if dtype in ("f2", "f4") else np.float64)
        assert np.array_equal(found, np.roll(same, 1, axis=1).astype(found.dtype))


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((4,), {}, "they have 2 axes, and the array has 1"),
        ((2,) * 5, {}, "give one with 1 to 4"),
        ((4, 0), {}, "is empty"),
        ((4, 4), {"boundary": "nearest"}, "choose clamp, mirror"),
        ((4, 4), {"boundary": ["wrap"] * 3}, "3 modes for 2 axes"),
        ((4, 4), {"steps": -1}, "out of range"),
    ],
)
def test_bad_input_is_named(shape, options, message):
    with pytest.raises(tr.InputError, match=message):
        tr.stencil(np.ones(shape), np.ones((3, 3)), **options)
