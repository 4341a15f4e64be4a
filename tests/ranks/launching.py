"""Runs the command on several ranks, and reads what it leaves."""

import json
import os
import re
import subprocess
import xml.etree.ElementTree as ET
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TAILRACE_PROGRAM", str(SOURCE / "build" / "tailrace"))
# Only shared memory is tried, and a failed run is not left a second to end by itself.
MPIRUN = ["mpirun", "-q", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
MPIRUN += ["--mca", "pml", "ob1", "--mca", "btl", "^tcp,openib,ofi,uct", "--mca", "odls_base_sigkill_timeout", "0"]


def command(ranks, *words):
    return [*([*MPIRUN, "-n", str(ranks)] if ranks > 1 else []), PROGRAM, *map(str, words)]


def launch(ranks, *words, status=0):
    """A hang fails the test too."""
    done = subprocess.run(command(ranks, *words), capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=600)
    assert done.returncode == status, done.stderr
    return done


def errors(done):
    return [line for line in done.stderr.splitlines() if line.startswith("tailrace:")]


def read_vti(path):
    """The first cell of a file's extent, as z, y, x, and its arrays as [z, y, x, component]."""
    heading, data = Path(path).read_bytes().split(b'<AppendedData encoding="raw">\n_', 1)
    piece = ET.fromstring(heading + b"</VTKFile>").find("ImageData/Piece")
    low, high = np.array(piece.get("Extent").split(), int).reshape(3, 2)[::-1].T
    arrays = {}
    for array in piece.iter("DataArray"):
        at = int(array.get("offset"))
        sizes = np.frombuffer(data, "<u8", int(np.frombuffer(data, "<u8", 1, at)[0]), at + 24).astype(int)
        ends = at + 24 + 8 * len(sizes) + np.cumsum(sizes)
        blocks = b"".join(zlib.decompress(data[end - size : end]) for end, size in zip(ends, sizes, strict=True))
        arrays[array.get("Name")] = np.frombuffer(blocks, "<f4").reshape(*(high - low + 1), -1)
    return low, arrays


def read_fields(path):
    """The arrays of NAME.vti, or of the pieces of NAME.pvti, which must agree where they overlap and leave no gap."""
    index = Path(path).with_suffix(".pvti")
    if not index.exists():
        return read_vti(path)[1]
    image = ET.parse(index).find("PImageData")
    shape = np.array(image.get("WholeExtent").split(), int)[:0:-2] + 1
    whole, covered = {}, np.zeros(shape, bool)
    for piece in image.iter("Piece"):
        low, arrays = read_vti(index.parent / piece.get("Source"))
        for name, values in arrays.items():
            box = tuple(slice(first, first + count) for first, count in zip(low, values.shape, strict=False))
            part = whole.setdefault(name, np.zeros((*shape, values.shape[3]), "f4"))[box]
            np.testing.assert_array_equal(part[covered[box]], values[covered[box]])
            part[...] = values
        covered[box] = True
    assert covered.all()
    return whole


@dataclass
class Run:
    folder: Path
    output: subprocess.CompletedProcess

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    def fields(self, name="fields.vti"):
        return read_fields(self.folder / name)

    def table(self, name):
        return np.genfromtxt(self.folder / name, delimiter=",", names=True, ndmin=1)


def figures(summary, path=""):
    """All entries by their paths, but for those that tell of the machine and the time taken."""
    if isinstance(summary, dict | list):
        entries = summary.items() if isinstance(summary, dict) else enumerate(summary)
        return {k: v for key, value in entries for k, v in figures(value, f"{path}/{key}").items()}
    return {} if re.search("seconds|glups|per_second|memory|hardware|threads|ranks", path) else {path: summary}
