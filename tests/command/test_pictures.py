"""A picture as people bring it gives what the clean one does, or words that name the cause."""

import json
from pathlib import Path

import numpy as np
import pictures as p
import pytest
from PIL import Image, ImageDraw
from PIL.ImageOps import invert
from running import refusal, summary, tailrace

CHIP = ("--pixel", "5um", "--depth", "40um")


def preview(*words):
    """What a dry run says, with its summary and its picture."""
    done = tailrace(*words, "--dry-run", "--json", "--device", "cpu", "--threads", 1, "--out", "seen")
    return done.stderr, json.loads(done.stdout), np.asarray(Image.open("seen/geometry.png").convert("L"), float)


def saved(change, **options):
    return lambda picture, name: change(picture).save(name, **options)


def arrayed(change):
    return lambda picture, name: p.save_array(change(np.asarray(picture)), name)


def plain(picture):
    return picture


# Each holds the same drawing for every command.
ENCODINGS = {
    "noisy.jpg": saved(plain, quality=25),
    "png_inside.JPG": saved(plain, format="PNG"),
    "sideways.png": p.save_sideways,
    "sideways.tif": p.save_sideways,
    "colours.TIF": saved(lambda picture: picture.convert("RGBA"), compression="tiff_lzw"),
    "16_bits.png": saved(lambda picture: p.deep(picture, 16)),
    "12_bits_in_16.png": saved(lambda picture: p.deep(picture, 12)),
    "12_bits_in_16.tif": saved(lambda picture: p.deep(picture, 12)),
    "0_and_1.png": saved(lambda picture: picture.point(lambda grey: grey // 128)),
    "fortran.npy": arrayed(lambda grey: np.asfortranarray(grey / 255).astype(">f4")),
    "boolean.npy": arrayed(lambda grey: grey > 127),
    "photograph.jpeg": lambda picture, name: p.save_sideways(p.photographed(picture), name),
}
BODIES = {
    **ENCODINGS,
    "black_on_clear.png": saved(lambda picture: p.cut_out(invert(picture), 0)),
    "white_on_clear.png": saved(lambda picture: p.cut_out(invert(picture), 255)),
    "black_on_clear.tif": saved(lambda picture: p.cut_out(invert(picture), 0)),
}
SURROUNDINGS = {
    "frame.png": saved(lambda picture: p.surrounded(picture, 0, 3)),
    "axes.png": saved(p.in_axes),
    "dark_window.png": saved(lambda picture: p.in_a_window(picture, 45)),
    "light_window.png": saved(lambda picture: p.in_a_window(picture, 240)),
    "desktop.jpg": saved(lambda picture: p.surrounded(p.in_a_window(picture, 225).convert("L"), 110, 80)),
}
CHIPS = {**ENCODINGS, "white_on_clear.png": saved(lambda picture: p.cut_out(picture, 255))}


def tunnel(name, *words):
    return preview("tunnel", name, "--reynolds", 20, "--resolution", 40, "--blockage", "7%", *words)


@pytest.fixture(scope="module")
def clean_tunnel(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("clean"))
        p.body().save("clean.png")
        return tunnel("clean.png")


def assert_same_body(found, clean):
    assert found[1]["geometry"]["solid_cells"] == pytest.approx(clean[1]["geometry"]["solid_cells"], rel=0.015)
    # The body mirrored differs in a twentieth of the picture.
    assert np.mean(np.abs(found[2] - clean[2]) > 60) < 0.005


@pytest.mark.parametrize("name", ["photograph.jpeg", "boolean.npy", "white_on_clear.png", *SURROUNDINGS])
def test_the_tunnel_finds_the_same_body(name, clean_tunnel):
    {**BODIES, **SURROUNDINGS}[name](p.body(), name)
    found = tunnel(name)
    assert_same_body(found, clean_tunnel)
    news = [warning for warning in found[1]["warnings"] if warning not in clean_tunnel[1]["warnings"]]
    assert ["left out as a frame" in warning for warning in news] == [True] * (name in SURROUNDINGS)


def test_the_tunnel_finds_an_outline_on_a_sheet_on_a_table(clean_tunnel):
    p.photographed(p.on_a_table(p.body(filled=False).rotate(-6, Image.BICUBIC, fillcolor=255))).save("sheet.jpg")
    found = tunnel("sheet.jpg")
    assert_same_body(found, clean_tunnel)
    assert "once the light is evened out" in found[0]


def test_the_tunnel_names_a_light_body_on_dark(clean_tunnel):
    invert(p.body()).save("light.png")
    assert "add --invert" in refusal("tunnel", "light.png", "--reynolds", 20)
    p.surrounded(invert(p.body()), 255).save("margin.png")
    assert "the background of the body" in tunnel("margin.png")[0]
    assert_same_body(tunnel("margin.png", "--invert"), clean_tunnel)


def test_the_tunnel_keeps_a_round_outline_with_a_mark_in_it():
    def face(pen):
        pen.ellipse((300, 60, 1620, 1380), outline=0, width=12)
        pen.ellipse((700, 400, 1000, 700), fill=0)

    p.drawn(face).save("face.png")
    assert "a body of 330 × 330 pixels" in tunnel("face.png")[0]


def write_case(name, *lines):
    Path("case.toml").write_text(
        f"""[geometry]
size = [{p.SIZE[0]}, {p.SIZE[1]}]
cell = 6
[[geometry.solid]]
file = "{name}"
pixel = 1
{chr(10).join(lines)}
[fluid]
density = 1
viscosity = "1 m2/s"
[boundary]
left = {{ type = "velocity", velocity = [0.1, 0] }}
right = "pressure"
[time]
steps = 1
"""
    )
    return "case.toml"


@pytest.mark.parametrize("name", ["photograph.jpeg", "fortran.npy", "black_on_clear.tif", "white_on_clear.png"])
def test_a_case_finds_the_same_solid(name):
    BODIES[name](p.body(), name)
    found = preview("run", write_case(name))[1]
    assert found["geometry"]["solid_cells"] == pytest.approx(np.sum(np.asarray(p.body()) < 128) / 36, rel=0.015)
    assert not [warning for warning in found["warnings"] if name in warning]


def test_a_case_names_a_frame():
    p.surrounded(p.surrounded(p.body().resize((400, 280)), 0, 8), 255, 32).save("frame.png")
    assert "the frame round the drawing is solid too" in preview("run", write_case("frame.png"))[0]


def mixer(name, *words):
    said, found, _ = preview("mixer", name, *CHIP, *words)
    return found["geometry"]["fluid_volume"], list(found["flow"]["ports"]), said


def assert_same_chip(found):
    assert found[0] == pytest.approx(np.sum(np.asarray(p.chip()) > 127) * 5e-6**2 * 40e-6, rel=0.01, abs=0)
    assert sorted(found[1]) == ["left1", "right1", "top1"]


@pytest.mark.parametrize("name", CHIPS)
def test_the_mixer_finds_the_same_chip(name):
    CHIPS[name](p.chip(), name)
    found = mixer(name)
    assert_same_chip(found)
    assert name + ":" not in found[2]


@pytest.mark.parametrize("name", ["black_on_white.png", "black_on_clear.png", "photograph.jpeg"])
def test_the_mixer_asks_for_invert_and_then_finds_the_chip(name):
    BODIES.get(name, saved(plain))(invert(p.chip()), name)
    assert "set --invert" in refusal("mixer", name, *CHIP, "--dry-run")
    assert_same_chip(mixer(name, "--invert"))


def test_the_mixer_crops_a_margin_and_names_what_it_cannot():
    p.surrounded(p.chip(), 255).save("margin.png")
    found = mixer("margin.png")
    assert_same_chip(found)
    assert "240 × 160 pixels was cropped off" in found[2]
    p.in_a_window(p.surrounded(p.chip(), 255, 10), 45).save("window.png")
    assert "if that is a margin, crop it off" in mixer("window.png")[2]
    p.surrounded(p.chip(), 0, 3).save("frame.png")
    assert "crop the mask" in refusal("mixer", "frame.png", *CHIP, "--dry-run")


def conduct(name, *words):
    sides = ("--boundary", "left=fixed:1", "right=fixed:0")
    done = tailrace("poisson", "--conductivity", name, *sides, *words, "--device", "cpu", "--out", "u", "--overwrite")
    return np.load("u/solution.npy"), done.stderr


def test_poisson_finds_the_same_solution():
    mask = p.body().resize((96, 72)).point(lambda grey: grey // 128 * 255)
    mask.save("clean.png")
    clean = conduct("clean.png")[0]
    for name in ["sideways.png", "colours.TIF", "16_bits.png", "fortran.npy", "boolean.npy"]:
        ENCODINGS[name](mask, name)
        np.testing.assert_allclose(conduct(name)[0], clean, atol=1e-7, err_msg=name)
    mask.save("noisy.jpg")
    cleaned, said = conduct("noisy.jpg", "--threshold", 0.5)
    np.testing.assert_allclose(cleaned, clean, atol=1e-7)
    assert "a JPEG's noise becomes part of the values" in said
    p.deep(mask, 12).save("dim.png")
    assert "its lightest is only 0.0625" in conduct("dim.png")[1]
    p.cut_out(invert(mask), 0).save("clear.png")
    assert "save it on a white background" in refusal("poisson", "--conductivity", "clear.png")


def rock():
    def paint(pen):
        for x, y in np.random.default_rng(2).uniform(-40, 520, (60, 2)):
            pen.ellipse((x, y, x + 70, y + 70), fill=0)

    picture = p.drawn(paint, (128, 128))
    ImageDraw.Draw(picture).line((0, 64, 128, 64), fill=255, width=3)
    return picture


def pores(name, *words):
    found = summary("pores", name, "--voxel", "1um", "--dry-run", "--out", "seen", *words)
    return found["pores"]["porosity"], " ".join(found["warnings"])


@pytest.mark.parametrize("name", ["smooth.png", "good.jpg", "16_bits.png", "0_and_1.png", "boolean.npy"])
def test_pores_takes_white_for_pore_however_the_edges_are_blurred(name):
    ENCODINGS.get(name, saved(plain))(rock(), name)
    porosity, warnings = pores(name)
    # A pixel that is half covered may go either way.
    assert np.mean(np.asarray(rock()) > 128) <= porosity <= np.mean(np.asarray(rock()) > 127)
    assert name not in warnings


@pytest.mark.parametrize(
    ("save", "cause"),
    [
        (p.save_sideways, "x and y are as stored"),
        (saved(lambda picture: p.surrounded(picture, 0, 2)), "solid all round its border"),
        (saved(lambda picture: p.cut_out(invert(picture), 0)), "transparent pixels count as the colour that they hide"),
        (saved(lambda picture: Image.merge("RGB", [invert(picture), picture, picture])), "only the red"),
        (saved(lambda picture: p.photographed(picture, 0.2)), "if the light is uneven"),
    ],
)
def test_pores_names_what_it_takes_as_stored(save, cause):
    save(rock(), "rock.png")
    assert cause in pores("rock.png")[1]


def test_pores_gives_the_crop_that_removes_a_margin():
    tight = invert(rock()).point(lambda grey: grey // 250 * 255)
    p.surrounded(tight, 255, 10).save("rock.png")
    assert "--crop 10:138,10:138" in pores("rock.png")[1]
    assert pores("rock.png", "--crop", "10:138,10:138") == (pytest.approx(np.mean(np.asarray(tight) > 0)), "")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "a HEIC picture, which is not read here; save it as a PNG"),
        (b'<?xml version="1.0"?>\n<svg viewBox="0 0 9 9"/>', "an SVG drawing"),
        (b"ISO-10303-21;\nHEADER;", "a STEP model, which is not read here; export it as an STL"),
        (b"# Blender\no Cube\nv 1 1 1\n", "an OBJ model"),
        (b"<!DOCTYPE html>\n<html><svg/>", "a web page"),
        (bytes(128) + b"DICM", "a DICOM file"),
        *((kind, f"a {kind}") for kind in ["WebP", "GIF", "BMP", "PDF"]),
    ],
)
def test_every_command_names_a_foreign_format(content, words):
    if isinstance(content, bytes):
        Path("file.png").write_bytes(content)
    else:
        p.chip().save("file.png", content)
    for command in [
        ("tunnel", "file.png", "--reynolds", 20),
        ("run", write_case("file.png")),
        ("mixer", "file.png", *CHIP, "--dry-run"),
        ("poisson", "--source", "file.png"),
        ("pores", "file.png", "--voxel", "1um"),
    ]:
        assert f"file.png: this is {words}" in refusal(*command)


def test_a_tiff_that_is_no_plain_picture_is_named():
    p.body().convert("F").save("deep.tif")
    assert "values; save it as a PNG" in refusal("tunnel", "deep.tif", "--reynolds", 20)
    p.body().save("stack.tif", save_all=True, append_images=[p.body()])
    assert "several pages" in refusal("tunnel", "stack.tif", "--reynolds", 20)
