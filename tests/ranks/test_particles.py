"""Molecules do not know how many ranks keep them."""

import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from launching import errors, figures

# So crowded that pairs compete for molecules across the borders, of which one is periodic.
BOX = """
geometry.size = [7, 5, 4]
boundary = { left = "periodic", right = "periodic", top = { type = "wall", absorb = 0.5 }, back = "absorbing" }
reaction = [{ equation = "A + B <-> C", rate = 0.5, reverse_rate = 4 }, { equation = "2 A -> 3 B", rate = 0.05 },
            { equation = "0 -> A", rate = 30 }, { equation = "B + C -> B", rate = 0.1 }]
time = { step = 0.02, steps = 40 }
[species]
A = { diffusivity = 1, particles = 3000 }
B = { diffusivity = 0.3, particles = 2001 }
C = { diffusivity = 0.1, particles = 0 }
"""
# Most ranks start empty, and a radius spans more than a whole territory.
FAR_REACH = """
geometry.size = [8, 3]
species = { A = { diffusivity = 2, particles = 0 }, B = { diffusivity = 1, particles = 0 } }
release = [{ species = "A", at = [0.5, 1], particles = 300 }, { species = "B", at = [7.5, 2], rate = 300, time = 0.1 }]
reaction = [{ equation = "A + B -> A + A + A", radius = 2.9, unbinding_radius = 0.3 }]
time = { step = 0.02, steps = 40 }
"""
# Far taller than the margins, with a sphere and a thin plate across the cuts.
COLUMN = """
boundary = { back = "periodic", front = "periodic", left = { type = "wall", absorb = { A = 0.3 } } }
reaction = [{ equation = "A + B <-> C", rate = 1, reverse_rate = 1 }, { equation = "0 -> B", rate = 0.05 }]
release = [{ species = "A", center = [3, 3, 33], radius = 6, rate = 200 }, { species = "B", port = "top", rate = 50 }]
time = { step = 0.1, steps = 40 }
[species]
A = { diffusivity = 1, particles = 3000 }
B = { diffusivity = 0.5, particles = 3000 }
C = { diffusivity = 0.2, particles = 0 }
[geometry]
size = [7, 6, 67]
cell = 1
solid = [{ shape = "sphere", center = [3.3, 2.8, 33], radius = 2.6, absorb = { B = true } },
         { shape = "sphere", center = [4, 3, 3], radius = 2.2, absorb = { C = 1 } },
         { shape = "box", center = [5.2, 2, 40], size = [0.1, 3, 50] }]
"""
# Nothing interrupts the passes, so they are as long as the margins allow. The release comes in several pieces.
STRIP = """
boundary = { bottom = "periodic", top = "periodic" }
species.A = { diffusivity = 0.1, particles = 270000 }
time = { step = 0.1, steps = 24 }
output = { sample_every = 1.2, frames = 0 }
[geometry]
size = [6, 401]
cell = 1
solid = [{ shape = "box", center = [2, 120], size = [4, 200] }, { shape = "sphere", center = [4, 330], radius = 1.8 }]
"""
STILL = {
    "box": BOX,
    "twisters": 'particles.generator = "mt607"' + BOX,
    "far reach": FAR_REACH,
    "column": COLUMN,
    "column of twisters": 'particles.generator = "mt607"' + COLUMN,
    "strip": STRIP,
}

# The flow runs across the cuts, past a post and along a thin plate.
CHANNEL = """
fluid = { density = 1, viscosity = "0.1 m^2/s" }
flow.step = 0.003125
boundary = { bottom = { type = "flow_rate", flow_rate = "RATE" }, top = "pressure" }
species = { A = { diffusivity = 0.002, particles = 4000 }, B = { diffusivity = 0, particles = 2000 } }
release = [{ species = "A", port = "bottom", concentration = 1000 }]
time = { step = 0.05, steps = 30 }
[geometry]
size = [1, 4.25]
cell = 0.0625
solid = [{ shape = "sphere", center = [0.35, 2.1], radius = 0.2, absorb = { A = true } },
         { shape = "box", center = [0.76, 2], size = [0.01, 2.5] }]
"""
# Its inlet and its outlet are cut, and the flow goes through the periodic sides too.
DUCT = """
fluid = { density = 1, viscosity = "0.1 m^2/s" }
flow.step = 0.01
species = { A = { diffusivity = 0.002, particles = 3000 }, B = { diffusivity = 0, particles = 2000 } }
release = [{ species = "A", port = "left", concentration = 3000 }]
time = { step = 0.05, steps = 30 }
[boundary]
left = { type = "velocity", velocity = [0.3, 0, 0.2] }
right = "pressure"
back = "periodic"
front = "periodic"
[geometry]
size = [1, 0.6, 2.1]
cell = 0.1
solid = [{ shape = "sphere", center = [0.5, 0.3, 1], radius = 0.17 }]
"""
FLOWING = {"frozen": CHANNEL.replace("RATE", "0.5"), "unsteady": CHANNEL.replace("RATE", "0.5*tanh(3*t)"), "duct": DUCT}


def case(text):
    Path("case.toml").write_text(text)
    return "run", "case.toml"


def read_piece(path):
    heading, data = path.read_bytes().split(b'<AppendedData encoding="raw">\n_', 1)
    types = {"Float64": "<f8", "Float32": "<f4", "UInt64": "<u8", "UInt8": "u1"}
    arrays = {}
    for array in ET.fromstring(heading + b"</VTKFile>").iter("DataArray"):
        if array.get("Name") in ("points", "species", "id", "age"):
            at = int(array.get("offset"))
            values = np.frombuffer(
                data[at + 8 :][: int(np.frombuffer(data, "<u8", 1, at)[0])], types[array.get("type")]
            )
            arrays[array.get("Name")] = values.reshape(-1, int(array.get("NumberOfComponents")))
    return arrays


def pieces(path):
    if path.suffix == ".vtu":
        return [read_piece(path)]
    return [read_piece(path.parent / piece.get("Source")) for piece in ET.parse(path).iter("Piece")]


def molecules(run):
    """The arrays at each time of the index, by rising id."""
    times = []
    for entry in ET.parse(run.folder / "particles.pvd").iter("DataSet"):
        parts = pieces(run.folder / entry.get("file"))
        arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        times.append({name: values[np.argsort(arrays["id"][:, 0])] for name, values in arrays.items()})
    return times


def assert_same(run, wanted):
    np.testing.assert_equal(molecules(run), molecules(wanted))
    assert figures(run.summary["particles"]) == figures(wanted.summary["particles"])
    assert run.summary["warnings"] == wanted.summary["warnings"]
    for path in (*wanted.folder.glob("*.csv"), wanted.folder / "particles.png"):
        assert (run.folder / path.name).read_bytes() == path.read_bytes(), path.name


def assert_close(run, wanted):
    """The flows differ by the solvers' tolerance, which sends a few molecules another way."""
    got, expected = molecules(run)[-1], molecules(wanted)[-1]
    _, here, there = np.intersect1d(got["id"], expected["id"], return_indices=True)
    near = np.abs(got["points"][here] - expected["points"][there]).max(axis=1) < 1e-3
    assert near.sum() > 0.99 * max(len(got["id"]), len(expected["id"]))
    assert sum(each["count"] for each in wanted.summary["particles"]["exits"]) > 500


@pytest.mark.parametrize("name", STILL)
def test_still_fluid_agrees_bit_for_bit(solve, several, name):
    words = (*case(STILL[name]), "--frames", 0)
    wanted = solve(1, *words)
    assert len(molecules(wanted)[-1]["id"]) > 500
    for ranks in several:
        assert_same(solve(ranks, *words), wanted)


def test_each_rank_writes_the_molecules_of_its_slab(solve, several):
    ranks = several[-1]
    run = solve(ranks, *case(STRIP.replace("270000", "20000")))
    heights = [piece["points"][:, 1] for piece in pieces(run.folder / "particles.pvtu")]
    assert len(heights) == ranks
    for rank in range(1, ranks):
        assert heights[rank - 1].max() < heights[rank].min()
    assert max(map(len, heights)) < 1.15 * 20000 / ranks


@pytest.mark.parametrize("name", ["twisters", "column"])
def test_a_run_resumes_on_other_numbers_of_ranks(solve, several, name):
    words = (*case("output = { fields_every = 0.3, sample_every = 0.2 }\n" + STILL[name]), "--frames", 0)
    wanted = solve(1, *words)
    solve(several[-1], *words, "--steps", 17, out="parts")
    solve(1, *words, "--steps", 24, "--resume", out="parts")
    run = solve(several[len(several) // 2], *words, "--resume", out="parts")
    assert run.summary["run"]["resumed_from"] == 24
    assert_same(run, wanted)


def test_frames_and_a_dry_run_show_all_molecules(solve):
    for options, picture in (("--frames", 2), "frames/00001.png"), (("--dry-run",), "geometry.png"):
        one, two = (solve(ranks, *case(COLUMN), "--overwrite", *options) for ranks in (1, 2))
        assert (two.folder / picture).read_bytes() == (one.folder / picture).read_bytes()


@pytest.mark.parametrize("name", FLOWING)
def test_a_computed_flow_carries_them_alike(solve, several, name):
    words = (*case(FLOWING[name]), "--frames", 0)
    wanted = solve(1, *words)
    for ranks in several:
        assert_close(solve(ranks, *words), wanted)
    solve(2, *words, "--steps", 11, out="parts")
    assert_close(solve(several[-1], *words, "--resume", out="parts"), wanted)


def test_the_limit_holds_for_all_ranks_together(solve, several):
    words = (*case("particles.limit = 600" + FAR_REACH), "--frames", 0)
    wanted, run = (solve(ranks, *words, status=3) for ranks in (1, several[-1]))
    assert "the limit is 600" in errors(wanted.output)[0]
    assert errors(run.output) == errors(wanted.output)
    assert (run.folder / "counts.csv").read_bytes() == (wanted.folder / "counts.csv").read_bytes()


def test_a_bad_release_ends_all_ranks_with_one_message(solve):
    done = solve(2, *case(COLUMN.replace("radius = 6", "radius = 1")), status=2).output
    assert len(errors(done)) == 1
    assert "meets no fluid" in errors(done)[0]
