"""Small inputs, and the command to compare with."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PROGRAM = [os.environ["TAILRACE_PROGRAM"]] if "TAILRACE_PROGRAM" in os.environ else [sys.executable, "-m", "tailrace"]
INLETS = ["left1:0.05uL/min:dye=1", "left2:0.05uL/min"]


def command(*words):
    return subprocess.run([*PROGRAM, *map(str, words)], capture_output=True, text=True, check=False)


def summary_of(*words):
    done = command(*words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def figures(summary):
    """A summary without what depends on the clock, or on how files were named."""
    if isinstance(summary, list):
        return [figures(each) for each in summary]
    if not isinstance(summary, dict):
        return summary
    passing = ("seconds", "per_second", "memory_bytes", "stages", "time_folders", "file", "scan")
    return {key: figures(value) for key, value in summary.items() if not key.endswith(passing)}


def wedge():
    """A dark triangle that is not the same upside down."""
    row, column = np.ogrid[:60, :80]
    return np.where((row < 45) & (column < 65) & (row + column / 2 > 52), 0, 255).astype(np.uint8)


def chip():
    """Two inlets that join; True is the channel."""
    mask = np.zeros((40, 120), bool)
    mask[14:26, 20:] = mask[4:12, :28] = mask[28:36, :28] = mask[4:36, 20:28] = True
    return mask


def rock(shape=(14, 16, 20)):
    """255 between spheres."""
    z, y, x = np.indices(shape)
    return np.where((x % 10 - 5) ** 2 + (y % 8 - 4) ** 2 + (z % 7 - 3) ** 2 > 8, 255, 0).astype(np.uint8)


def channel(speed=0.02, **tables):
    return {
        "geometry": {"size": [48, 16], "cell": 1},
        "fluid": {"density": 1, "viscosity": "0.1 m^2/s"},
        "boundary": {"left": {"type": "velocity", "velocity": [speed, 0]}, "right": "pressure"},
        "time": {"step": 1, "end": "steady"},
    } | tables


def layouts(array):
    """The same values in other orders and strides, none of which may be written to."""
    padded = np.zeros([2 * size + 1 for size in array.shape], array.dtype)
    every_other = padded[(slice(1, None, 2),) * array.ndim]
    every_other[...] = array
    record = np.zeros(array.shape, [("flag", "u1"), ("value", array.dtype)])
    record["value"] = array
    swapped = array.astype(array.dtype.newbyteorder())
    for each in (np.asfortranarray(array), every_other, np.flip(np.flip(array).copy()), record["value"], swapped):
        each.flags.writeable = False
        yield each
