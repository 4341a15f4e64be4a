"""Each function against the command, on arrays in place of files."""

import json
import re
import shutil

import numpy as np
import pytest
from samples import EXAMPLES, INLETS, channel, chip, command, figures, layouts, rock, summary_of, wedge

import tailrace as tr
from tailrace import _options

pytestmark = pytest.mark.filterwarnings("ignore::tailrace.TailraceWarning")
BRIEF = {"reynolds": 40, "resolution": 16, "steps": 200}
BRIEFLY = ["--reynolds", 40, "--resolution", 16, "--steps", 200, "--frames", 2]


def test_a_tunnel_gives_the_numbers_of_the_command(device, folder):
    result = tr.tunnel(EXAMPLES / "naca2412.dat", **BRIEF, angle=-5, probe=(0.2, 0.3), device=device)
    assert not list(folder.iterdir())
    words = ["tunnel", EXAMPLES / "naca2412.dat", *BRIEFLY, "--angle=-5", "--probe", "0.2,0.3", "--device", device]
    assert figures(result.summary) == figures(summary_of(*words))
    nx, ny, _ = result.summary["geometry"]["cells"]
    assert result.fields["velocity"].shape == (ny, nx, 2)
    assert result.fields["solid"].sum() == result.summary["geometry"]["solid_cells"]
    written = np.genfromtxt("naca2412.out/forces.csv", delimiter=",", names=True)
    np.testing.assert_allclose(result.histories["forces"]["drag_coefficient"], written["drag_coefficient"], rtol=1e-9)
    assert result.pictures["vorticity"].png == (folder / "naca2412.out/vorticity.png").read_bytes()


def test_a_drawing_is_read_as_drawn_in_any_type_and_order():
    def drag_and_lift(picture):
        flow = tr.tunnel(picture, **BRIEF).summary["flow"]
        return flow["drag_coefficient"], flow["lift_coefficient"]

    grey = wedge()
    expected = drag_and_lift(grey)
    colors = np.stack([grey] * 3, axis=-1)
    cut_out = np.stack([0 * grey] * 3 + [255 - grey], axis=-1)
    for same in (grey / 255, grey.astype(np.uint16) * 257, grey > 0, grey == 0, colors, cut_out, grey.tolist()):
        assert drag_and_lift(same) == pytest.approx(expected, rel=1e-6)
    assert all(drag_and_lift(same) == expected for same in layouts(grey.astype(np.int16)))

    # The wedge is widest at its foot, which is low in y.
    widths = tr.tunnel(grey, **BRIEF).fields["solid"].sum(axis=1)
    assert widths[widths > 0][1] > 3 * widths[widths > 0][-1]
    np.save("wedge.npy", grey)
    assert summary_of("tunnel", "wedge.npy", *BRIEFLY)["flow"]["lift_coefficient"] == expected[1]


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "I;16"])
def test_a_pillow_image_is_read_as_its_file(mode):
    image = pytest.importorskip("PIL.Image").fromarray(wedge()).convert(mode)
    image.save("wedge.png")
    calls = [
        lambda given, **more: tr.pores(given, voxel="1 um", axes="x", **more),
        lambda given, **more: tr.poisson(conductivity=given, boundary=["left=fixed:1", "right=fixed:0"], **more),
    ]
    for call in calls:
        expected = figures(call("wedge.png").summary)
        assert figures(call(image, out="kept", overwrite=True).summary) == expected
        assert figures(tr.run("kept/case.toml").summary) == expected
    if mode != "I;16":
        assert figures(tr.tunnel(image, **BRIEF).summary) == figures(tr.tunnel("wedge.png", **BRIEF).summary)


def test_an_image_of_many_pages_is_not_taken_for_its_first():
    pillow = pytest.importorskip("PIL.Image")
    first, *rest = map(pillow.fromarray, rock())
    first.save("stack.tif", save_all=True, append_images=rest)
    with pillow.open("stack.tif") as stack, pytest.raises(tr.InputError, match="14 pages; give its path"):
        tr.pores(stack, voxel="1 um")


def test_a_list_of_volumes_is_several_scans():
    fields = tr.pores([rock(), rock((7, 8, 10))], voxel="1 um", axes="x", measure="tortuosity").fields
    assert (fields["scan/x/concentration"].shape, fields["scan_2/x/concentration"].shape) == ((14, 16, 20), (7, 8, 10))


def test_an_outline_and_triangles_may_be_arrays():
    airfoil = EXAMPLES / "naca2412.dat"
    assert figures(tr.tunnel(np.loadtxt(airfoil, skiprows=1), **BRIEF).summary) == figures(
        tr.tunnel(airfoil, **BRIEF).summary
    )
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])
    faces = corners[[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]]
    solid = tr.tunnel(faces, reynolds=20, resolution=12, blockage=0.05, steps=2).fields["solid"]
    assert solid.ndim == 3
    assert solid.sum() == pytest.approx(12**3 / 6, rel=0.3)


def test_a_mixer_gives_the_numbers_of_the_command(device, folder):
    options = {"pixel": "5 um", "depth": 2e-5, "particles": 200, "device": device}
    result = tr.mixer(chip(), inlet=INLETS, diffusivity={"dye": 4e-10}, **options)
    assert not list(folder.iterdir())
    np.save("chip.npy", chip())
    words = [f"--{name}={value}" for name, value in options.items()] + [f"--inlet={inlet}" for inlet in INLETS]
    assert figures(result.summary) == figures(summary_of("mixer", "chip.npy", "--diffusivity=dye=4e-10", *words))
    dye = result.fields["concentration_dye"]
    assert dye.shape == chip().shape
    assert (dye[8, 0], dye[32, 0]) == pytest.approx((1, 0), abs=1e-3)


def test_pores_give_the_numbers_of_the_command(device, folder):
    result = tr.pores(rock(), voxel="5.3 um", pore=255, axes="xy", device=device)
    assert not list(folder.iterdir())
    np.save("scan.npy", rock())
    expected = summary_of("pores", "scan.npy", "--voxel=5.3um", "--pore=255", "--axes=xy", "--device", device)
    assert figures(result.summary) == figures(expected)
    assert np.array_equal(result.fields["solid"], rock() == 0)
    assert result.fields["velocity"].shape == (*rock().shape, 3)
    for component, (axis, name) in enumerate((("x", "velocity"), ("y", "y/velocity"))):
        darcy = 1e-3 * result.fields[name][..., component].mean()  # water under 1 Pa/m
        assert darcy == pytest.approx(result.summary["pores"][axis]["permeability"], rel=0.02)
    assert tr.pores(rock(), voxel=1e-6, axes="x", fields=False).fields == {}


@pytest.mark.parametrize(
    "dtype", [bool, np.uint8, np.int16, np.uint32, np.int64, np.float16, np.float32, np.longdouble]
)
def test_a_scan_may_be_of_any_type_and_order(dtype):
    def tortuosity(scan):
        return tr.pores(scan, voxel=1e-6, pore=1, axes="x", measure="tortuosity").summary["pores"]["x"]["tortuosity"]

    expected = tortuosity(rock() // 255)
    assert [tortuosity(scan) for scan in layouts((rock() > 0).astype(dtype))] == [expected] * 5


def test_one_bad_scan_among_several_loses_no_other():
    with pytest.raises(tr.InputError, match="absent.tif") as raised:
        tr.pores(rock(), "absent.tif", rock()[::-1], voxel=1e-6, axes="x")
    assert {"scan/x/velocity", "scan_2/x/velocity"} <= set(raised.value.result.fields)


def test_poisson_gives_the_numbers_of_the_command(device, folder):
    random = np.random.default_rng(3)
    source, conductivity = random.normal(size=(9, 12, 15)), random.integers(1, 9, (9, 12, 15))
    options = {"boundary": {"left": "fixed:1", "top": "flux:-2"}, "spacing": ("2 mm", 0.001, 0.003), "device": device}
    result = tr.poisson(source=source, conductivity=conductivity, **options)
    assert not list(folder.iterdir())
    np.save("f.npy", source), np.save("k.npy", conductivity)
    words = ["--source=f.npy", "--conductivity=k.npy", "--spacing=2mm,0.001,0.003", f"--device={device}"]
    assert figures(result.summary) == figures(
        summary_of("poisson", *words, "--boundary", "left=fixed:1", "top=flux:-2")
    )
    assert np.array_equal(result.fields["solution"], np.load("f.out/solution.npy"))
    assert result.pictures["solution"].png.startswith(b"\x89PNG")
    for f, k in zip(layouts(source), layouts(conductivity.astype(np.float16)), strict=True):
        assert np.array_equal(tr.poisson(f, conductivity=k, **options).fields["solution"], result.fields["solution"])


def test_poisson_takes_numbers_masks_and_single_precision():
    fixed = np.ma.masked_all((3, 11))
    fixed[:, 0], fixed[:, -1] = 0, 10
    solution = tr.poisson(source=0, conductivity=np.float32(2), fixed=fixed, precision="single").fields["solution"]
    assert solution.dtype == np.float32
    np.testing.assert_allclose(solution, np.broadcast_to(np.arange(11), (3, 11)), atol=1e-5)


def test_an_openfoam_case_is_left_alone_unless_out_is_given(device, folder):
    shutil.copytree(EXAMPLES / "titration", "case", ignore=shutil.ignore_patterns("[1-9]*"))
    before = sorted(folder.rglob("*"))
    result = tr.species("case", device=device)
    assert sorted(folder.rglob("*")) == before
    assert figures(result.summary) == figures(summary_of("species", "case", "--device", device))
    for name, given in result.summary["species"].items():
        assert result.fields[name].max() == given["max"]
    assert result.fields["centers"].shape == (len(result.fields["volumes"]), 3)
    shutil.rmtree("case/8")
    tr.species("case", out="report", overwrite=True)
    assert (folder / "case/8").is_dir()


DYE = {
    "species": {"dye": {"diffusivity": 0.05}},
    "release": [{"species": "dye", "center": [9, 8], "radius": 3, "concentration": 1}],
}
CASES = {
    "flow": (channel(probe=[{"at": np.array([20, 8])}]), "pressure"),
    "dye": (channel(**DYE, time={"end": 60}, output={"fields_every": 20}), "concentration_dye"),
    "molecules": (channel(species={"A": {"diffusivity": 0.05, "particles": 300}}, time={"end": 60}), "position"),
    "picture": (channel(geometry={"file": chip(), "pixel": 1}, time={"step": 1, "steps": 100}), "solid"),
    "poisson": ({"poisson": {"source": rock(), "boundary": {"all": "fixed:0"}}}, "solution"),
    "pores": ({"pores": {"scans": [rock()], "voxel": "1 um", "axes": "z"}}, "z/pressure"),
    "mixer": (
        {"mixer": {"file": chip(), "pixel": "5 um", "depth": "20 um", "inlet": INLETS, "particles": 0}},
        "velocity",
    ),
}


@pytest.mark.parametrize("kind", CASES)
def test_a_case_runs_alike_in_memory_into_a_folder_and_from_there_again(kind, device, folder):
    case, field = CASES[kind]
    unwritten = tr.run(case, device=device)
    assert not list(folder.iterdir())
    written = tr.run(case, device=device, out="first")
    assert figures(unwritten.summary) == figures(written.summary)
    assert np.array_equal(unwritten.fields[field], written.fields[field])
    assert written.summary == json.loads((folder / "first/summary.json").read_text())
    assert (folder / "first/report.html").exists()
    assert "<img" in unwritten._repr_html_()

    # Twice, since the first may remove what the second needs.
    for _ in range(2):
        again = summary_of("run", "first/case.toml", "--out", "first", "--overwrite", "--device", device)
        assert figures(again | {"warnings": []}) == figures(written.summary | {"warnings": []})


def test_a_case_may_be_text_and_a_run_may_be_resumed():
    text = (EXAMPLES / "couette.toml").read_text()
    tr.run(text, steps=100, out="part", frames=0)
    resumed = tr.run(text, steps=200, out="part", resume=True, frames=0)
    assert resumed.summary["run"]["resumed_from"] == 100
    assert np.array_equal(resumed.fields["velocity"], tr.run(EXAMPLES / "couette.toml", steps=200).fields["velocity"])


def test_the_memory_of_a_run_leaves_out_that_of_earlier_results():
    def memory():
        return tr.mixer(chip(), pixel="5 um", depth="20 um", inlet=INLETS, fields=False).summary["run"]["memory_bytes"]

    alone = memory()
    _kept = tr.poisson(np.ones((500, 500)), boundary="all=fixed:0")
    assert memory() == alone > 0


def test_none_leaves_an_option_out():
    assert "velocity" in tr.pores(rock(), voxel=1e-6, axes="x", fields=None, pore=None).fields


def test_a_dry_run_draws_and_estimates(folder):
    result = tr.tunnel(wedge(), reynolds=40, resolution=16, dry_run=True)
    assert result.summary["estimate"]["steps"] > 0
    assert (list(result.pictures), result.fields, list(folder.iterdir())) == (["geometry"], {}, [])


@pytest.mark.parametrize("name", ["tunnel", "mixer", "pores", "poisson", "species", "run"])
def test_every_option_of_the_command_is_a_keyword(name):
    offered = set(re.findall(r"^  (?:-h,)?--([a-z-]+)", command(name, "--help").stdout, re.MULTILINE))
    offered = {word.removeprefix("no-").replace("-", "_") for word in offered} - {"help", "json"}
    keywords = set(getattr(_options, name.title() + "Options").__annotations__)
    assert offered - {"source", "conductivity", "fixed"} == keywords
    assert all(f"`{keyword}`" in getattr(tr, name).__doc__ for keyword in keywords)
