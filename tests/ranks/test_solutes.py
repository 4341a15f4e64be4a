"""Case files with dissolved species."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from launching import SOURCE, errors, figures

# The post, its slopes, a release and the line cross the cuts, and the box is periodic across them.
STILL = """
probe = [{ at = [0.3, 0.5] }, { at = [0.9, 0.98] }]
line = [{ name = "across", from = [0.2, 0.02], to = [0.8, 0.98] }]
reaction = [{ equation = "A + B <-> C", rate = 30, reverse_rate = 1 },
            { equation = "A -> B", rate = 0.3, wall = "post" }]
release = [{ species = "A", at = [0.1, 0.9], rate = 0.2 },
           { species = "E", center = [1.1, 0.5], radius = 0.2, rate = 0.5 }]

[geometry]
size = [1.4, 1]
cell = 0.0285714285714286
solid = [{ name = "post", shape = "sphere", center = [0.6, 0.47], radius = 0.27, absorb = 0.1 }]

[boundary]
left = { type = "wall", concentration = { A = "1 + y", B = 0.2 } }
right = { type = "wall", concentration = { B = 1, C = 0 } }
top = "periodic"
bottom = "periodic"

[species]
A = { diffusivity = 0.02, initial = "y * y" }
B.diffusivity = 0.01
C.diffusivity = 0.005
E.diffusivity = 0.03
"""
IN_TIME = """
[time]
step = 0.05
steps = 12

[output]
frames = 2
sample_every = 0.1
fields_every = 0.2
"""
BLOCK = """
reaction = [{ equation = "A -> B", rate = 0.5, wall = "ball" }]
species = { A.diffusivity = 0.1, B.diffusivity = 0.05 }
boundary.back = { type = "wall", concentration = { A = 1, B = 0 } }
probe = [{ at = [0.1, 0.1, 0.5] }]

[geometry]
size = [0.8, 0.6, 1.05]
cell = 0.05
solid = [{ name = "ball", shape = "sphere", center = [0.4, 0.3, 0.5], radius = 0.24 }]
"""
# The flow winds up and down between baffles, so each streamline crosses each cut five times.
WINDING = """
fluid = { density = 1, viscosity = "0.02 m^2/s" }
species = { A.diffusivity = 1e-5, B.diffusivity = 1e-5, C.diffusivity = 1e-5, dye.diffusivity = 1e-6 }
reaction = [{ equation = "A + B -> C", rate = 5 }]
time.tolerance = 1e-3

[boundary]
left = { type = "flow_rate", flow_rate = 0.02, concentration = { A = "y < 0.1", B = "y > 0.1", dye = "y < 0.1" } }
right = "pressure"

[geometry]
size = [1.3, 1]
cell = 0.025
solid = [{ shape = "box", min = [-1, 0.2], max = [0.05, 2] }, { shape = "box", min = [0.25, -1], max = [0.3, 0.8] },
         { shape = "box", min = [0.5, 0.2], max = [0.55, 2] }, { shape = "box", min = [0.75, -1], max = [0.8, 0.8] },
         { shape = "box", min = [1, 0.2], max = [1.05, 2] }, { shape = "box", min = [1.25, -1], max = [2, 0.8] }]
"""
# The ports cross the cuts, and the flow follows them.
CHANNEL = """
fluid = { density = 1, viscosity = "0.1 m^2/s" }
species = { A.diffusivity = 0.001, B.diffusivity = 0.002 }
reaction = [{ equation = "A -> B", rate = 0.1, wall = "post" }]
probe = [{ at = [1.4, 0.5] }]
boundary = { left = { type = "flow_rate", flow_rate = 0.5, concentration = { A = "y < 0.6" } }, right = "pressure" }

[geometry]
size = [2, 1]
cells = 46
solid = [{ name = "post", shape = "sphere", center = [0.8, 0.45], radius = 0.2 }]
"""
UNSTEADY = CHANNEL + IN_TIME + '[transport]\nflow = "unsteady"\n'


def case(text):
    Path("c.toml").write_text(text)
    return "c.toml"


def expect_same(run, reference, tolerance):
    """The tolerance is a share of the highest value, which is about 1 in all these cases."""
    found, wanted = figures(run.summary), figures(reference.summary)
    assert found.keys() == wanted.keys()
    for key, value in wanted.items():
        if re.fullmatch("/species/.*/iterations", key):
            assert found[key] <= 1.3 * value, key
        elif not key.endswith("resumed_from"):
            near = pytest.approx(value, rel=tolerance, abs=tolerance) if isinstance(value, float) else value
            assert found[key] == near, key
    fields = run.fields()
    for name, values in reference.fields().items():
        np.testing.assert_allclose(fields[name], values, rtol=0, atol=tolerance * np.abs(values).max(), err_msg=name)
    for path in [*reference.folder.glob("*.csv"), *reference.folder.glob("lines/*.csv")]:
        name = path.relative_to(reference.folder)
        found_rows, wanted_rows = run.table(name).tolist(), reference.table(name).tolist()
        np.testing.assert_allclose(found_rows, wanted_rows, rtol=tolerance, atol=tolerance)


def test_steps_in_still_fluid_agree_bit_for_bit(solve, several):
    one = solve(1, "run", case(STILL + IN_TIME))
    for ranks in several:
        run = solve(ranks, "run", "c.toml")
        expect_same(run, one, 1e-12)
        for name in ["fields.vti", "fields/00001.vti"]:
            np.testing.assert_equal(run.fields(name), one.fields(name))
        assert {path.name for path in run.folder.glob("**/*.png")} == {
            path.name for path in one.folder.glob("**/*.png")
        }


@pytest.mark.parametrize("text", [STILL, BLOCK, WINDING, CHANNEL], ids=["still", "block", "winding", "channel"])
def test_a_steady_state_agrees_and_takes_few_more_iterations(solve, several, text):
    one = solve(1, "run", case(text))
    assert all(species["iterations"] > 5 for species in one.summary["species"].values())
    for ranks in several:
        expect_same(solve(ranks, "run", "c.toml"), one, 2e-5)


@pytest.mark.parametrize("text", [STILL + IN_TIME, CHANNEL + IN_TIME, UNSTEADY], ids=["still", "frozen", "unsteady"])
def test_a_run_resumes_on_other_numbers_of_ranks(solve, several, text):
    one = solve(1, "run", case(text.replace("frames = 2", "frames = 0")))
    solve(several[-1], "run", "c.toml", "--steps", 4, out="parts")
    solve(1, "run", "c.toml", "--steps", 8, "--resume", out="parts")
    run = solve(several[0], "run", "c.toml", "--resume", out="parts")
    assert run.summary["run"]["resumed_from"] == 8
    expect_same(run, one, 1e-5)
    listed = re.findall('file="(.*?)"', (run.folder / "fields.pvd").read_text())
    assert [Path(name).suffix for name in listed] == [".pvti", ".vti", ".pvti"]
    assert all((run.folder / name).exists() for name in listed)
    first = run.fields("fields/00000.vti")["concentration_A"]
    np.testing.assert_allclose(first, one.fields("fields/00000.vti")["concentration_A"], atol=1e-5)


def test_a_stored_checkpoint_resumes_on_several_ranks(solve, several):
    runs = []
    for ranks in (1, min(several[-1], 3)):
        shutil.copytree(SOURCE / "tests/formats/solutes-1", f"on{ranks}")
        runs.append(solve(ranks, "run", f"on{ranks}/case.toml", "--resume", "--steps", 14))
    expect_same(runs[1], runs[0], 1e-5)


@pytest.mark.parametrize("time", ["", IN_TIME], ids=["steady", "in_time"])
def test_a_rank_may_have_no_fluid(solve, several, time):
    text = """
        geometry = { size = [3, 0.8], cell = 0.1, solid = [{ shape = "box", min = [-1, -1], max = [4, 0.6] }] }
        boundary.left = { type = "wall", concentration = { A = 1, B = 0 } }
        species = { A.diffusivity = 0.5, B.diffusivity = 0.25 }
        reaction = [{ equation = "A -> B", rate = 0.2 }]
        release = [{ species = "B", at = [2, 0.7], rate = 0.01 }]
    """
    one = solve(1, "run", case(text + time))
    expect_same(solve(several[-1], "run", "c.toml"), one, 2e-5)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"y * y"', '"0.9 - y"', "not negative"),
        ("at = [0.1, 0.9]", "at = [0.6, 0.5]", "lies in no fluid"),
        ('wall = "post"', 'wall = "pots"', 'no wall "pots"'),
    ],
)
def test_a_fault_is_told_once(solve, several, old, new, words):
    (message,) = errors(solve(several[-1], "run", case(STILL.replace(old, new)), status=2).output)
    assert words in message


@pytest.mark.parametrize("text", [STILL, STILL + IN_TIME, UNSTEADY], ids=["steady", "in_time", "unsteady"])
def test_a_dry_run_ends_on_all_ranks(solve, several, text):
    run = solve(several[0], "run", case(text), "--dry-run")
    assert [path.name for path in run.folder.glob("*.png")] == ["geometry.png"]
