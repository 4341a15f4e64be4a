import subprocess

import numpy as np
import pytest
from samples import PROGRAM

import tailrace as tr


def test_known_answers():
    twister = tr.random.MT607(0xE98E0000, 0xDDEE7380, 0x6F7A8000, 4172)
    words = np.concatenate([twister.integers(1), twister.integers(999)])
    assert words.dtype == np.uint32
    assert words[[0, 1, 19, 999]].tolist() == [903985134, 2525854816, 168056049, 4158582755]
    assert tr.random.Philox().integers((2, 2)).tolist() == [[0x6627E8D5, 0xE169C58D], [0xBC57AC4C, 0x9B00DBD8]]


@pytest.mark.parametrize("name", ["philox", "mt607"])
def test_streams_are_those_of_the_command(name):
    words = ["random", "words", "--generator", name, "--seed=9", "--streams=3", "--count=300"]
    expected = np.frombuffer(subprocess.check_output([*PROGRAM, *words]), np.uint32).reshape(100, 3)
    for number in range(3):
        stream = tr.random.Philox(9, number) if name == "philox" else tr.random.MT607.stream(number, 9)
        assert np.array_equal(stream.integers(100), expected[:, number])


@pytest.mark.parametrize(
    "make", [tr.random.Philox, tr.random.MT607.stream, tr.random.Streams, lambda seed: tr.random.Streams(seed, "mt607")]
)
def test_variates_have_their_moments(make):
    source, count = make(5), 200_001
    for values, mean, variance in (
        (source.uniform(count), 1 / 2, 1 / 12),
        (source.normal(count), 0, 1),
        (source.exponential(count), 1, 1),
        (source.poisson(30.5, count), 30.5, 30.5),
    ):
        assert values.mean() == pytest.approx(mean, abs=5 * np.sqrt(variance / count))
        assert values.var() == pytest.approx(variance, rel=0.03)
    assert source.normal(0).shape == (0,)


def test_parallel_streams_do_not_depend_on_the_device(device):
    expected = tr.random.Streams(3, "mt607", device="cpu", threads=1).normal(100_000)
    assert np.array_equal(tr.random.Streams(3, "mt607", device=device).normal(100_000), expected)


def test_bad_input_is_named():
    with pytest.raises(tr.InputError, match="seed: -1 is out of range"):
        tr.random.Philox(-1)
    with pytest.raises(tr.InputError, match="mean: nan"):
        tr.random.Philox().poisson(float("nan"), 1)
    with pytest.warns(tr.TailraceWarning, match="full period"):
        tr.random.MT607(0xE98F0000, 0, 0, 1)
