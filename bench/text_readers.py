"""Time and peak memory of each reader of text, at a usual size and at ten times that.

Each input has a fault just after what is measured, so that the command reads it all and then stops.
"""

import gzip
import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
FLOW = '[geometry]\nsize = [1, 1]\ncell = 0.1\n[fluid]\nname = "air"\n[output]\nframes = -1\n'

# The words of the command, and a part of the message with which it must stop.
Run = tuple[list[str], str]


def case(folder: Path, tables: str) -> Run:
    (folder / "case.toml").write_text(FLOW + tables)
    return ["run", "case.toml"], "frames cannot be -1"


def circle(n: int) -> list[tuple[float, float]]:
    return [(math.cos(2 * math.pi * i / n), math.sin(2 * math.pi * i / n)) for i in range(n + 1)]


def solids(folder: Path, n: int) -> Run:
    return case(folder, '[[geometry.solid]]\nshape = "sphere"\ncenter = [0.5, 0.5]\nradius = "5 mm"\n' * n)


def corners(folder: Path, n: int) -> Run:
    return case(folder, f'[[geometry.solid]]\nshape = "polygon"\npoints = {[list(p) for p in circle(n)]}\n')


def formulas(folder: Path, n: int) -> Run:
    ports = (f'left{i + 1} = {{ type = "velocity", velocity = ["y*(1 - y)", 0] }}\n' for i in range(n))
    return case(folder, "[boundary]\n" + "".join(ports))


def formula(folder: Path, n: int) -> Run:
    return case(folder, f'[initial]\npressure = "{"+0.5*y" * (n // 6)}"\n')


def airfoil(folder: Path, n: int) -> Run:
    (folder / "foil.dat").write_text("".join(f"{x:.9f} {y:.9f}\n" for x, y in circle(n - 1)))
    return case(folder, '[[geometry.solid]]\nfile = "foil.dat"\n')


def dictionary(folder: Path, text: str, pack: Callable[[bytes], bytes] = bytes) -> Run:
    (folder / "system").mkdir()
    (folder / "system/controlDict").write_bytes(pack(text.encode()))
    return ["species", "."], '"deltaT" is missing'


def entries(folder: Path, n: int) -> Run:
    return dictionary(folder, "a0 1;\n" + "".join(f"a{i + 1} $a{i};\n" for i in range(n)))


def values(folder: Path, n: int, pack: Callable[[bytes], bytes] = bytes) -> Run:
    numbers = "".join(f"{math.sin(i):.6g}\n" for i in range(10_000)) * (n // 10_000)
    return dictionary(folder, f"a List<scalar> {n}({numbers});", pack)


def packed_values(folder: Path, n: int) -> Run:
    return values(folder, n, lambda text: gzip.compress(text, 1))


def row_of_cells(folder: Path, n: int, patches: int, missing: int) -> None:
    """The titration on such a mesh, whose patches leave out `missing` faces."""
    shutil.copytree(EXAMPLES / "titration", folder, dirs_exist_ok=True)
    rings = [f"4({4 * i} {4 * i + 1} {4 * i + 2} {4 * i + 3})" for i in range(1, n + 1)]
    sides = [(4 * i + k, 4 * i + (k + 1) % 4) for i in range(n) for k in range(4)]
    starts = [n - 1 + (4 * n + 2 - missing) * p // patches for p in range(patches + 1)]
    lists = {
        "points": [f"({i} {y} {z})" for i in range(n + 1) for y, z in ((0, 0), (1, 0), (1, 1), (0, 1))],
        "faces": [*rings, "4(3 2 1 0)", *(f"4({a} {b} {b + 4} {a + 4})" for a, b in sides)],
        "owner": [str(i) for i in (*range(n), 0, *(a // 4 for a, _ in sides))],
        "neighbour": [str(i) for i in range(1, n)],
        "boundary": [
            f"p{p} {{ type wall; startFace {starts[p]}; nFaces {starts[p + 1] - starts[p]}; }}" for p in range(patches)
        ],
    }
    for name, items in lists.items():
        (folder / "constant/polyMesh" / name).write_text(f"{len(items)}\n(\n" + "\n".join(items) + "\n)\n")


def cells(folder: Path, n: int) -> Run:
    row_of_cells(folder, n, 1, 1)
    return ["species", "."], "the patches end at"


def patches(folder: Path, n: int) -> Run:
    row_of_cells(folder, n, n, 0)
    named = "".join(f"p{p} {{ type zeroGradient; }}\n" for p in range(0, n, 2))
    for field in (folder / "0").iterdir():
        with field.open("a") as file:
            file.write(f'boundaryField {{ {named} "p.*" {{ type zeroGradient; }} }}')
    (folder / "0/alpha").unlink()
    return ["species", "."], "alpha: no such file"


READERS: dict[str, tuple[Callable[[Path, int], Run], int]] = {
    "Case file: solids": (solids, 2_000),
    "Case file: corners of a polygon": (corners, 20_000),
    "Case file: ports with formulas": (formulas, 500),
    "Formula: characters": (formula, 1_000),
    "Airfoil: points": (airfoil, 10_000),
    "OpenFOAM: entries with macros": (entries, 10_000),
    "OpenFOAM: numbers in a list": (values, 1_000_000),
    "OpenFOAM: the same, gzipped": (packed_values, 1_000_000),
    "OpenFOAM: cells of a mesh": (cells, 50_000),
    "OpenFOAM: patches, in a mesh and six fields": (patches, 1_000),
}


def measure(program: Path, write: Callable[[Path, int], Run], n: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        words, fault = write(Path(folder), n)
        command = ["time", "-f", "%e %M", str(program), *words, "--device", "cpu", "--threads", "1"]
        runs = [subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False) for _ in range(3)]
    if fault not in runs[0].stderr:
        sys.exit(runs[0].stderr)
    seconds, kibibytes = min(tuple(map(float, run.stderr.split()[-2:])) for run in runs)
    return f"{seconds:.2f} s, {kibibytes * 1024 / 1e6:.0f} MB"


if __name__ == "__main__":
    tailrace = Path(sys.argv[1] if len(sys.argv) > 1 else "build/tailrace").resolve()
    for label, (writer, usual) in READERS.items():
        print(f"| {label} | {usual:,} | {measure(tailrace, writer, usual)} | {measure(tailrace, writer, 10 * usual)} |")
