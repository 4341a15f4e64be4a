"""Times conduction between two fixed sides through hard media: poisson_media.py PROGRAM [CELLS_A_SIDE]."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

CONTRAST = 1e6


def media(side: int) -> Iterator[tuple[str, np.ndarray]]:
    z, y, x = np.ogrid[:side, :side, :side]
    turn = 2 * np.pi / side
    yield "smooth", CONTRAST ** ((1 + np.sin(turn * x) * np.sin(turn * y) * np.sin(turn * z)) / 2)
    yield "cubes", np.where((x % 11 < 7) & (y % 11 < 7) & (z % 11 < 7), CONTRAST, 1.0)
    yield "random", CONTRAST ** np.random.default_rng(1).random((side, side, side))


def main() -> None:
    program, side = Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 256
    words = ["poisson", "--conductivity", "k.npy", "--boundary", "left=fixed:1", "right=fixed:0", "--overwrite"]
    with tempfile.TemporaryDirectory() as folder:
        for name, conductivity in media(side):
            np.save(Path(folder, "k.npy"), conductivity)
            summary = json.loads(subprocess.check_output([program, *words, "--json", "--quiet"], cwd=folder))
            solve, held = summary["poisson"], summary["run"]["memory_bytes"] / side**3
            print(
                f"{name:8} {solve['iterations']:4} iterations to {solve['residual']:.1e}, {solve['seconds']:.3g} s, "
                f"{held:.0f} bytes a cell"
            )


if __name__ == "__main__":
    main()
