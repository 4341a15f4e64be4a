"""Scans and arrays that each rank reads a part of, and the files of a Poisson solve."""

import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from launching import errors, launch
from PIL import Image

SHAPE = (11, 9, 8)


def grey(shape=SHAPE):
    """Noise whose level changes along the first axis, so that no rank's part has the histogram of the whole."""
    trend = np.linspace(0, 90, shape[0]).reshape(-1, *[1] * (len(shape) - 1))
    return (np.random.default_rng(3).integers(0, 160, shape) + trend).astype("u1")


def pack(name):
    Path(name + ".gz").write_bytes(gzip.compress(Path(name).read_bytes()))
    return name + ".gz"


def save_imagej(name, values):
    """One directory, and then all planes."""
    text = f"ImageJ=1.53\nimages={len(values)}\nslices={len(values)}\n\0".encode()
    start = 8 + 2 + 12 * 8 + 4
    tags = {256: values.shape[2], 257: values.shape[1], 258: 8, 262: 1, 270: start, 273: start + len(text)}
    tags |= {278: values.shape[1], 279: values[0].size}
    entries = [struct.pack("<HHII", tag, *((2, len(text)) if tag == 270 else (4, 1)), tags[tag]) for tag in tags]
    Path(name).write_bytes(b"II*\0" + struct.pack("<IH", 8, 8) + b"".join(entries) + bytes(4) + text + values.tobytes())


def save_in_every_format(values):
    raw = f"raw_{'x'.join(map(str, values.shape[::-1]))}.raw"
    values.tofile(raw)
    np.save("c.npy", values.astype(">u2"))
    np.save("fortran.npy", np.asfortranarray(values.astype("f4")))
    np.savez_compressed("archive.npz", values.astype("f2"))
    pages = [Image.fromarray(page) for page in values.reshape(-1, *values.shape[-2:])]
    pages[0].save("stack.tif", save_all=True, append_images=pages[1:], compression="tiff_lzw", strip_size=32)
    Path("slices").mkdir()
    for z, page in enumerate(pages):
        page.save(f"slices/s{z}.png")
    other = "imagej.tif" if values.ndim == 3 else "slices/s0.png"
    if values.ndim == 3:
        save_imagej(other, values)
    return [raw, pack(raw), "c.npy", pack("c.npy"), "fortran.npy", "archive.npz", "stack.tif", "slices", other]


def measure(solve, ranks, *words, status=0):
    return solve(ranks, "pores", *words, "--measure", "tortuosity", "--axes", "x", "--voxel", "1um", status=status)


def meaning(run):
    return run.summary["pores"]["pore"], run.summary["geometry"], run.summary["warnings"]


@pytest.mark.parametrize("shape", [SHAPE, (13, 8)])
def test_every_format_gives_each_rank_its_layers(solve, several, shape):
    values = grey(shape)
    run = measure(solve, several[-1], *save_in_every_format(values), "--pore", ":150")
    written = list(run.folder.glob("*/fields.pvti"))
    assert len(written) == 9
    for index in written:
        np.testing.assert_array_equal(run.fields(index.with_suffix(".vti"))["solid"].reshape(shape), values > 150)


def labels():
    """The label 3 is only in the last layers, and the first are solid."""
    values = grey() // 60 % 3
    values[:3], values[-2:, :4] = 0, 3
    return values.astype("i4")


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (grey(), "--smooth 0.6 --crop 1:,:7,:8"),
        (grey() / 7, "--smooth 2"),
        (grey().astype("f4") * 3, "--crop :,:,2:"),
        (grey((30, 6, 6)), "--pore :130 --smooth 0.5 --crop :,:,21:"),
        (grey()[:2], "--smooth 0.5 --crop :,:,1:2"),
        (labels(), "--pore 1 --phase 2=0.5 --phase 3=0.1 --smooth 0.5"),
    ],
)
def test_values_mean_what_they_do_on_one_rank(solve, several, values, options):
    np.save("scan.npy", values)
    one = measure(solve, 1, "scan.npy", *options.split())
    for ranks in several[-2:]:
        run = measure(solve, ranks, "scan.npy", *options.split())
        assert meaning(run) == meaning(one)
        np.testing.assert_equal(run.fields(), one.fields())


def test_slabs_are_balanced_by_their_pores(solve):
    np.save("scan.npy", np.arange(24).reshape(-1, 1, 1) >= np.full((24, 4, 4), 16))
    assert 'Extent="0 3 0 3 20 23"' in (measure(solve, 2, "scan.npy").folder / "fields.pvti").read_text()


def test_a_scan_that_one_rank_refuses_is_passed_over_by_all(solve, several):
    values = grey().astype("f4")
    np.save("sound.npy", values)
    whole = Path("sound.npy").read_bytes()
    Path("short.npy").write_bytes(whole[:-8])
    packed = gzip.compress(whole)
    Path("checksum.npy.gz").write_bytes(packed[:-8] + bytes(4) + packed[-4:])
    Path("long_8x9x10.raw.gz").write_bytes(gzip.compress(grey().tobytes()))
    Path("short_8x9x30.raw.gz").write_bytes(gzip.compress(grey().tobytes()))
    values[[7, 10], 2, 5] = np.nan
    np.save("nan.npy", values)
    np.save("labels.npy", labels())
    Path("slices").mkdir()
    for z, page in enumerate(grey()):
        Image.fromarray(page[: 5 if z == 9 else None]).save(f"slices/s{z}.png")
    bad = sorted(path.name for path in Path().iterdir() if path.name != "sound.npy")

    one, run = (measure(solve, ranks, *bad, "sound.npy", status=2) for ranks in (1, several[-1]))
    assert [name for name in bad if name in "".join(run.summary["warnings"])] == bad
    assert run.summary["warnings"] == one.summary["warnings"]
    np.testing.assert_equal(run.fields("sound/fields.vti"), one.fields("sound/fields.vti"))


def test_the_limit_on_voxels_holds_for_each_rank():
    with Path("sparse_2048x1024x2046.raw").open("wb") as file:
        file.truncate(2048 * 1024 * 2046)
    (message,) = errors(launch(2, "pores", file.name, "--voxel", "1um", "--device", "cpu", status=2))
    assert f"would hold {2048 * 1024 * 1025}" in message
    assert "more ranks" in message


def assert_same_solution(run, one):
    solution, wanted = (np.load(each.folder / "solution.npy") for each in (run, one))
    assert solution.dtype == wanted.dtype
    np.testing.assert_allclose(solution, wanted, atol=1e-6 * np.nanmax(abs(wanted)))
    np.testing.assert_array_equal(run.fields("solution.vti")["solution"].reshape(wanted.shape), solution.astype("f4"))
    assert run.summary["geometry"] == one.summary["geometry"]
    for picture in one.folder.glob("*.png"):
        drawn, usual = (np.asarray(Image.open(folder / picture.name), int) for folder in (run.folder, one.folder))
        assert np.mean(abs(drawn - usual) > 4) < 1e-3
    assert (run.folder / "report.html").exists()


@pytest.mark.parametrize(
    "options",
    [
        "--smooth 0.4 --boundary back=periodic",
        "--smooth 3 --boundary back=periodic",
        "--smooth 0.7 --threshold 95 --boundary all=fixed:0",
    ],
)
def test_poisson_reads_and_writes_slabs(solve, several, options):
    values = grey((13, 6, 7))
    np.save("k.npy", np.asfortranarray(values))
    np.save("f.npy", values[::-1] / 3)
    np.save("fixed.npy", np.where(values % 9 == 0, values, np.nan).astype(">f4"))
    words = ["poisson", "--conductivity", "k.npy", "--source", pack("f.npy"), "--fixed", "fixed.npy"]
    words += ["--spacing", "1,2,3", "--tolerance", "1e-11", *options.split()]
    one = solve(1, *words)
    for ranks in several[-2:]:
        assert_same_solution(solve(ranks, *words), one)


def test_a_poisson_case_of_pictures(solve, several):
    values = grey((15, 10))
    Image.fromarray(values * (values > 30)).save("k.png")
    Image.fromarray(np.dstack([values, 255 * (values % 7 == 0)]).astype("u1")).save("fixed.png")
    Path("case.toml").write_text('[poisson]\nconductivity = "k.png"\nfixed = "fixed.png"\nprecision = "single"\n')
    assert_same_solution(solve(several[-1], "run", "case.toml"), solve(1, "run", "case.toml"))
    one, run = (solve(ranks, "run", "case.toml", "--dry-run", out=f"dry{ranks}") for ranks in (1, several[-1]))
    assert (run.folder / "geometry.png").read_bytes() == (one.folder / "geometry.png").read_bytes()


def test_a_bad_conductivity_is_named_in_the_whole_box(solve, several):
    values = np.ones(SHAPE)
    values[[8, 10], 2, 5] = -1
    np.save("k.npy", values)
    one, run = (solve(n, "poisson", "--conductivity", "k.npy", "--smooth", 1, status=2) for n in (1, several[-1]))
    assert errors(run.output) == errors(one.output)
    assert "8, 2, 5" in errors(run.output)[0]
