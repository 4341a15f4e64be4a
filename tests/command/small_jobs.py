"""A job of every kind that takes a fraction of a second, and ways to look at what it leaves."""

import json
import shutil
from pathlib import Path

import numpy as np
from PIL import Image
from running import SOURCE

CHANNEL = """
geometry.size = [2, 1]
geometry.cells = 20
geometry.solid = [{ name = "post", shape = "sphere", center = [1, 0.45], radius = 0.2 }]
fluid = { density = 1, viscosity = "0.1 m^2/s" }
boundary = { left = { type = "flow_rate", flow_rate = 0.5 }, right = "pressure" }
time = { step = 0.004, steps = 20 }
output = { frames = 0, fields_every = 0.04 }
"""
CASES = {
    "flow": CHANNEL,
    "solutes": CHANNEL + 'species.A = { diffusivity = 0.01, initial = "x" }',
    "molecules": CHANNEL + "species.A = { diffusivity = 0.01, particles = 300 }",
}
KINDS = ["tunnel", *CASES, "mixer", "pores", "poisson", "species"]
RESUMABLE = ["tunnel", *CASES]


def prepare(kind, folder=".", stem="input"):
    """Writes the input, and returns the command's words."""
    path = Path(folder, stem)
    path.parent.mkdir(parents=True, exist_ok=True)
    y, x = np.mgrid[:16, :32]
    if kind in CASES:
        Path(f"{path}.toml").write_text(CASES[kind])
        return ["run", f"{path}.toml"]
    if kind == "tunnel":
        shutil.copy(SOURCE / "examples/disc.png", f"{path}.png")
        options = "--reynolds 20 --resolution 6 --blockage 20% --steps 20 --frames 1"
        return ["tunnel", f"{path}.png", *options.split()]
    if kind == "mixer":
        Image.fromarray(np.uint8(255 * (abs(y - 7.5) < 5))).save(f"{path}.png")
        options = "--pixel 10um --depth 20um --inlet left1:0.01uL/min:dye=1 --particles 100"
        return ["mixer", f"{path}.png", *options.split()]
    if kind == "species":
        shutil.copytree(SOURCE / "examples/titration", path, ignore=shutil.ignore_patterns("[1-9]*"))
        with open(path / "system/controlDict", "a") as control:
            control.write("endTime 0.1; writeInterval 0.05;")
        return ["species", str(path)]
    np.save(f"{path}.npy", np.uint8(np.hypot(x - 16, y - 7) > 4))
    if kind == "pores":
        return ["pores", f"{path}.npy", "--voxel", "1um", "--axes", "x"]
    return ["poisson", "--conductivity", f"{path}.npy", "--boundary", "left=fixed:1", "right=fixed:0"]


def contents(folder):
    """The files that have their final names."""
    files = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return {str(name): Path(folder, name).read_bytes() for name in files if ".tailrace-" not in str(name)}


def leftovers(folder="."):
    return list(Path(folder).rglob("*.tailrace-part"))


def figures(summary, path=""):
    """The numbers of a summary by their paths, without those that tell of the run and not of its subject."""
    if isinstance(summary, dict | list):
        entries = summary.items() if isinstance(summary, dict) else enumerate(summary)
        return {k: v for key, value in entries for k, v in figures(value, f"{path}/{key}").items()}
    incidental = any(word in path for word in ["seconds", "second", "memory", "stages", "resumed_from"])
    return {path: summary} if isinstance(summary, int | float) and not incidental else {}


def figures_in(folder):
    return figures(json.loads(Path(folder, "summary.json").read_text()))
