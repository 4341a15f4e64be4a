"""The time and memory that pictures, STL files and scans take to read, at a usual size and at ten times that.

python bench/binary_readers.py build/tailrace

Each command has an option that is refused once the file has been read, so nothing is solved.
"""

import gzip
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

TUNNEL = ["tunnel", "--reynolds", "100", "--resolution", "1e9"], "of memory"
PORES = ["pores", "--voxel", "1um", "--pore", "7"], "matches no voxel"
RANDOM = np.random.default_rng(0)


def drawing(pixels: float) -> Image.Image:
    side = round(pixels**0.5)
    picture = Image.new("L", (side, side), 255)
    ImageDraw.Draw(picture).ellipse((0.1 * side, 0.3 * side, 0.9 * side, 0.7 * side), outline=0, width=side // 100)
    return picture


def photograph(pixels: float) -> Image.Image:
    grey = np.asarray(drawing(pixels)) // 255 * np.linspace(220, 100, round(pixels**0.5)).astype(np.uint8)
    return Image.fromarray(grey + RANDOM.integers(20, 32, grey.shape, np.uint8)).convert("RGB")


def speckle(pixels: float) -> Image.Image:
    return Image.fromarray(RANDOM.random((round(pixels**0.5),) * 2) > 0.2)


def torus(triangles: float) -> NDArray[np.float64]:
    n = round((triangles / 2) ** 0.5)
    u, v = np.indices((n, n)) * 2 * np.pi / n
    a = np.stack([(3 + np.cos(v)) * np.cos(u), (3 + np.cos(v)) * np.sin(u), np.sin(v)], -1)
    b, c, d = np.roll(a, -1, 0), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 1)
    return np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, 3)


def cracked(triangles: float) -> NDArray[np.float64]:
    corners = torus(triangles)
    return corners + RANDOM.normal(0, 1e-5, corners.shape)


def grains(triangles: float) -> NDArray[np.float64]:
    """Tetrahedra, of which every other one is inside out."""
    one = np.eye(4, 3)[[[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]]
    pairs = round(triangles / 8)
    places = RANDOM.uniform(0, 3 * pairs ** (1 / 3), (pairs, 2, 1, 1, 3))
    return np.reshape(np.stack([one, one[:, ::-1]]) + places, (-1, 3, 3))


def save_binary(path: Path, corners: NDArray[np.float64]) -> None:
    records = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["corners"] = corners
    path.write_bytes(bytes(80) + len(corners).to_bytes(4, "little") + records.tobytes())


def save_ascii(path: Path, corners: NDArray[np.float64]) -> None:
    facet = "facet normal 0 0 0\nouter loop\n" + 3 * "vertex %e %e %e\n" + "endloop\nendfacet\n"
    path.write_text("solid\n" + facet * len(corners) % tuple(corners.ravel().tolist()) + "endsolid\n")


def scan(voxels: float) -> NDArray[np.uint8]:
    """Of slices of 200 × 200."""
    coarse = RANDOM.integers(0, 2, (round(voxels / 200**2 / 8), 25, 25), np.uint8) * np.uint8(255)
    return np.asarray(coarse.repeat(8, 0).repeat(8, 1).repeat(8, 2), np.uint8)


def save_stack(path: Path, voxels: NDArray[np.uint8]) -> None:
    first, *rest = map(Image.fromarray, voxels)
    first.save(path, save_all=True, append_images=rest, compression="tiff_adobe_deflate")


def save_slices(path: Path, voxels: NDArray[np.uint8]) -> None:
    path.mkdir()
    for z, layer in enumerate(voxels):
        Image.fromarray(layer).save(path / f"{z}.png", compress_level=1)


FILES: list[tuple[str, float, tuple[list[str], str], Callable[[Path, float], object]]] = [
    ("drawing.png", 2e6, TUNNEL, lambda path, n: drawing(n).save(path)),
    ("drawing.tif", 2e6, TUNNEL, lambda path, n: drawing(n).save(path, compression="tiff_lzw")),
    ("drawing.npy", 2e6, TUNNEL, lambda path, n: np.save(path, np.asarray(drawing(n)))),
    ("photograph.jpg", 12e6, TUNNEL, lambda path, n: photograph(n).save(path)),
    ("speckle.png", 2e5, TUNNEL, lambda path, n: speckle(n).save(path)),
    ("binary.stl", 1e5, TUNNEL, lambda path, n: save_binary(path, torus(n))),
    ("ascii.stl", 1e5, TUNNEL, lambda path, n: save_ascii(path, torus(n))),
    ("cracked.stl", 1e5, TUNNEL, lambda path, n: save_binary(path, cracked(n))),
    ("grains.stl", 1e5, TUNNEL, lambda path, n: save_binary(path, grains(n))),
    ("200x200x{}.raw", 8e6, PORES, lambda path, n: scan(n).tofile(path)),
    ("200x200x{}.raw.gz", 8e6, PORES, lambda path, n: path.write_bytes(gzip.compress(scan(n).tobytes(), 1))),
    ("scan.npy", 8e6, PORES, lambda path, n: np.save(path, scan(n))),
    ("fortran.npy", 8e6, PORES, lambda path, n: np.save(path, np.asfortranarray(scan(n)))),
    ("scan.npz", 8e6, PORES, lambda path, n: np.savez_compressed(path, scan(n))),
    ("stack.tif", 8e6, PORES, lambda path, n: save_stack(path, scan(n))),
    ("slices", 8e6, PORES, lambda path, n: save_slices(path, scan(n))),
]


def measure(words: list[str], ending: str) -> str:
    options = ["--device", "cpu", "--threads", "1", "--dry-run"]
    said = subprocess.run(["time", "-f", "%U %S %M", *words, *options], capture_output=True, text=True).stderr
    if ending not in said:
        raise RuntimeError(said)
    user, system, kilobytes = map(float, said.split()[-3:])
    return f"{user + system:.2f} s, {kilobytes / 1000:.0f} MB"


if __name__ == "__main__":
    for name, usual, (command, ending), save in FILES:
        figures = []
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, name.format(round(size / 200**2)))
                save(path, size)
                figures.append(measure([sys.argv[1], command[0], str(path), *command[1:]], ending))
        print(f"| {name} | {usual:,.0f} |", " | ".join(figures), "|", flush=True)
