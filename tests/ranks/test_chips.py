"""`tailrace mixer` on several ranks. A chip is cut across y, so these have channels and ports along the cuts."""

from pathlib import Path

import numpy as np
import pytest
from launching import errors, figures
from PIL import Image

SIZES = ("--pixel", "10um", "--depth", "40um")
STREAMS = ("--inlet", "left1:0.1uL/min:dye=1", "--inlet", "left2:0.05uL/min", "--diffusivity", "2e-9")
# The flow ends at an error of 1e-4, and so few figures are small differences.
TOLERANCE = 3e-4
# These are what the solvers leave over. The least concentration is next to 0, and is compared as part of its field.
NOISE = ("/flow/error", "/flow/mass_imbalance", "steps", "iterations", "residual", "balance", "/min")


def save_mask(width, height, is_fluid):
    y, x = np.mgrid[:height, :width] + 0.5
    Image.fromarray(255 * is_fluid(x, y)[::-1].astype("u1")).save("chip.png")


def save_fork():
    """Two inlets of uneven widths, walls of many slopes, a post, a pond that nothing reaches and a wide outlet."""

    def is_fluid(x, y):
        across = y - 19 - 7 * np.sin(x / 11)
        divider = (x < 9) & (abs(across - 2) < 1.5)
        return (abs(across) < 11) & ~divider & (np.hypot(x - 38, y - 17) > 3.2) | (np.hypot(x - 17, y - 5) < 3)

    save_mask(71, 41, is_fluid)


def prism(outline, height):
    """The triangles of a convex outline that is drawn out along z."""
    low, high = ([(x, y, z) for x, y in outline] for z in (0, height))
    for i in range(len(outline)):
        yield from ((low[i - 1], low[i], high[i]), (low[i - 1], high[i], high[i - 1]))
        if i > 1:
            yield from ((low[0], low[i], low[i - 1]), (high[0], high[i - 1], high[i]))


def box(left, bottom, right, top, height):
    return prism([(left, bottom), (right, bottom), (right, top), (left, top)], height)


def cylinder(x, y, radius, height):
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    return prism(list(zip(x + radius * np.cos(angles), y + radius * np.sin(angles), strict=True)), height)


def save_stl(*bodies):
    corners = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in triangle) for body in bodies for triangle in body)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{three}endloop\nendfacet\n" for three in corners)
    Path("chip.stl").write_text(f"solid chip\n{facets}endsolid chip\n")


def picture(run, name):
    return np.asarray(Image.open(run.folder / name).convert("RGB"), float)


def assert_alike(run, one, noise):
    wanted, found = figures(one.summary), figures(run.summary)
    assert found.keys() == wanted.keys()
    for key, value in wanted.items():
        if not any(word in key for word in noise):
            assert found[key] == (pytest.approx(value, TOLERANCE, 0) if isinstance(value, float) else value), key
    assert abs(found["/flow/mass_imbalance"]) < 1e-10
    assert found["/run/steps"] <= 1.3 * wanted["/run/steps"]
    fields = run.fields()
    for name, values in one.fields().items():
        np.testing.assert_allclose(fields[name], values, 0, TOLERANCE * abs(values).max(), err_msg=name)
    for path in one.folder.glob("*.png"):
        if not path.name.startswith("sections"):
            assert abs(picture(run, path.name) - picture(one, path.name)).mean() < 0.1, path.name


def compare(solve, several, *words, noise=NOISE):
    one, *others = (solve(ranks, *words) for ranks in (1, *several))
    for run in others:
        assert_alike(run, one, noise)
    return one, others


@pytest.mark.parametrize("model", ["averaged", "3d"])
def test_a_mask_has_the_same_flow_and_shear(solve, several, model):
    save_fork()
    inlets = ("--inlet", "left1:0.2uL/min", "--inlet", "left2:6Pa")
    one, _ = compare(solve, several, "mixer", "chip.png", *SIZES, *inlets, "--model", model, "--particles", 0)
    assert one.summary["flow"]["ports"]["left2"]["flow_rate"] > 0


def test_particles_cross_between_ranks_and_keep_their_paths(solve, several):
    """So small a flow agrees to rounding. Other noise, or a step cut short, would move the figures by per cents."""
    save_fork()
    words = ("--inlet", "left1:0.2uL/min", "--inlet", "left2:0.1uL/min", "--particles", 100)
    one, _ = compare(solve, several, "mixer", "chip.png", *SIZES, *words)
    assert one.summary["particles"]["share_not_out"] == 0


def test_a_dye_mixes_alike_along_the_way(solve, several):
    save_fork()
    one, others = compare(solve, several, "mixer", "chip.png", *SIZES, *STREAMS, "--particles", 100)
    assert 0.1 < one.summary["species"]["dye"]["particle_mixing_index"] < 0.9
    for run in others:
        for name in one.table("mixing.csv").dtype.names:
            wanted = one.table("mixing.csv")[name]
            np.testing.assert_allclose(run.table("mixing.csv")[name], wanted, 0, 2e-3 * abs(wanted).max())
        assert abs(picture(run, "sections_dye.png") - picture(one, "sections_dye.png")).mean() < 0.1


def test_a_case_file_follows_a_reaction_in_time(solve, several):
    save_fork()
    Path("chip.toml").write_text(
        '[mixer]\nfile = "chip.png"\npixel = "10 um"\ndepth = "40 um"\ndiffusivity = "2e-9"\nparticles = 0\n'
        'inlet = ["left1:0.2uL/min:A=1mM", "left2:0.1uL/min:B=1mM"]\nreaction = "A + B -> C:1e3 1/(M s)"\n'
        'wall_reaction = "C -> D:5 um/s"\ntime = "0.5 s"\nframes = 2\n'
    )
    one, others = compare(solve, several[-1:], "run", "chip.toml")
    files = [{path.name for path in run.folder.iterdir()} for run in (one, *others)]
    assert files[0] ^ files[1] == {"fields.vti", "fields.pvti", "pieces"}


def test_a_rank_without_fluid_takes_part(solve, several):
    save_mask(24, 11, lambda x, y: (y < 3) & ((x > 4) | (abs(y - 1.5) > 0.5)))
    compare(solve, several[-1:], "mixer", "chip.png", *SIZES, *STREAMS, "--model", "averaged", "--particles", 100)


def test_an_stl_finds_its_ports_and_its_dead_fluid_across_ranks(solve, several):
    """The way from hole to hole crosses each cut twice. Flat walls lie along the sides, and round ones graze them."""
    legs = box(-30, 0, 30, 300, 40), box(-30, 240, 200, 300, 40), box(140, 0, 200, 300, 40)
    save_stl(*legs, cylinder(0, 0, 50, 80), cylinder(170, 0, 50, 80), box(70, 60, 100, 200, 30))
    words = ("--unit", "um", "--cell", "10um", "--inlet", "front1:0.2uL/min", "--particles", 100)
    one, others = compare(solve, several, "mixer", "chip.stl", *words, noise=(*NOISE, "/particles/"))
    # Where two flows differ at all, a few particles pass a corner on other sides and go their own ways.
    wanted = one.summary["particles"]
    for run in others:
        found = run.summary["particles"]
        assert found["share_not_out"] == 0
        assert (
            abs(found["mean_residence_time"] - wanted["mean_residence_time"])
            < wanted["mean_residence_time_uncertainty"]
        )
    ports = one.summary["flow"]["ports"]
    assert [name for name, port in ports.items() if port["type"] == "outlet"] == ["front2"]
    assert one.fields()["solid"][1, 18, 13] == 1


def test_a_dry_run_takes_an_stl_for_a_mask_only_if_all_slabs_are(solve, several):
    words = ("mixer", "chip.stl", "--unit", "um", "--cell", "10um", "--inlet", "left1:0.1uL/min", "--dry-run")
    for model, bump in (("averaged", 40), ("3d", 20)):
        save_stl(box(0, 0, 400, 130, 40), box(100, 130, 150, 160, bump))
        one, run = (solve(ranks, *words, out=f"{model}{ranks}") for ranks in (1, several[-1]))
        assert f"Model: {model}" in run.output.stderr
        np.testing.assert_array_equal(picture(run, "geometry.png"), picture(one, "geometry.png"))


def test_a_gap_in_the_channel_is_named_once(solve, several):
    save_stl(box(0, 0, 60, 100, 40), box(0, 120, 60, 300, 20))
    words = ("--unit", "um", "--cell", "10um", "--inlet", "bottom1:1uL/min", "--outlet", "top1")
    (line,) = errors(solve(several[-1], "mixer", "chip.stl", *words, status=2).output)
    assert "no path leads from bottom1" in line
