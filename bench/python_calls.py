"""What a call from Python adds to jobs of about a second: python_calls.py TAILRACE [DEVICE]."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import tailrace as tr

ROUNDS = 5


def jobs(scale: int) -> dict[str, tuple[Any, dict[str, Any]]]:
    """The array and the options of each command."""
    row, column = np.ogrid[:200, :200]
    z, y, x = np.ogrid[: 64 * scale, : 64 * scale, : 64 * scale]
    chip = np.zeros((120 * scale, 800 * scale), bool)
    chip[30 * scale : 90 * scale] = True
    return {
        "tunnel": (np.hypot(row - 100, column - 100) < 80, {"reynolds": 100, "resolution": 24 * scale, "steps": 1600}),
        "mixer": (chip, {"pixel": "5um", "depth": "50um", "inlet": "left1:1uL/min:dye=1"}),
        "pores": (np.sin(x / 3) + np.sin(y / 3) + np.sin(z / 3) > 0, {"voxel": "5um", "axes": "x"}),
        "poisson": (np.random.default_rng(0).random((216 * scale, 216, 216), np.float32), {"boundary": "all=fixed:0"}),
    }


def main() -> None:
    program, device = Path(sys.argv[1]).resolve(), [*sys.argv, "cpu"][2]
    print(f"{'':8} {'call (s)':>9} {'outside the job':>16} {'command (s)':>12}")
    for name, (array, options) in jobs(1 if device == "cpu" else 4).items():
        calls, shares, commands = [], [], []
        with tempfile.TemporaryDirectory() as folder:
            np.save(Path(folder) / "input.npy", array)
            words = [str(program), name, "--source=input.npy" if name == "poisson" else "input.npy", "--device", device]
            words += [f"--{key}={value}" for key, value in options.items()] + ["--json", "--overwrite"]
            words += ["--frames=0", "--checkpoint-every=0"] if name == "tunnel" else []
            for _ in range(ROUNDS):
                start = time.perf_counter()
                inside = getattr(tr, name)(array, **options, device=device, quiet=True).summary["run"]["seconds"]
                calls.append(time.perf_counter() - start)
                shares.append(calls[-1] / inside - 1)
                done = subprocess.run(words, cwd=folder, capture_output=True, check=True)
                commands.append(json.loads(done.stdout)["run"]["seconds"])
        call, share, command = map(statistics.median, (calls, shares, commands))
        print(f"{name:8} {call:9.3f} {share:16.2%} {command:12.3f}")


if __name__ == "__main__":
    main()
