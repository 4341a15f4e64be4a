"""A raw file has no header, so only its content can show that it was misread."""

import gzip

import numpy as np
import pytest
from running import SOURCE, summary

ROCK = np.frombuffer(gzip.decompress((SOURCE / "examples/scans/sandstone_96x80x64.raw.gz").read_bytes()), np.uint8)
GREY = np.where(ROCK > 0, 9000, 30000) + np.random.default_rng(1).normal(0, 1500, ROCK.size)


def read(values, name, *words):
    values.tofile(name)
    found = summary("pores", name, "--voxel", "5um", "--axes", "x", "--measure", "tortuosity", "--dry-run", *words)
    return found["pores"]["porosity"], " ".join(found["warnings"])


@pytest.mark.parametrize("name, kind", [("uint16", "u2"), ("uint32", "u4"), ("float32", "f4")])
def test_either_byte_order_can_be_declared(name, kind):
    little = read(GREY.astype("<" + kind), f"{name}berea_96x80x64.raw")
    assert little == (pytest.approx(np.mean(ROCK > 0), abs=1e-4), "")
    assert read(GREY.astype(">" + kind), f"{name}BE_96x80x64.raw") == little


def test_the_wrong_byte_order_is_named():
    assert "uint16be" in read(GREY.astype(">u2"), "uint16_96x80x64.raw")[1]
    assert "take the be out" in read(GREY.astype("<u2"), "uint16be_96x80x64.raw")[1]


@pytest.mark.parametrize("shape", ["64x80x96", "80x96x64"])
def test_a_shape_in_the_wrong_order_is_named(shape):
    assert "so try 96x80x64" in read(ROCK, "rock.raw", "--shape", shape)[1]


def test_made_samples_raise_no_doubt():
    z, y, x = np.indices((16, 32, 96))
    cells = (x % 16 - 7.5) ** 2 + (y % 16 - 7.5) ** 2 + (z - 7.5) ** 2 > 36
    for pores in cells, y % 8 < 4, z < 8, np.random.default_rng(2).random(x.shape) < 0.7:
        assert "rows seem" not in read(pores.astype("u1"), "made_96x32x16.raw")[1]
