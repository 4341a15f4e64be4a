"""An STL gives the same shape in any unit and at any place."""

import struct
from pathlib import Path

import numpy as np
import pytest
from running import refusal, summary

# In mm: a channel whose second half is twice as deep.
BOXES = [((0, 0, 0), (2, 0.5, 0.125)), ((1, 0, 0), (2, 0.5, 0.25))]
VOLUME = 0.1875e-9
PLACES = pytest.mark.parametrize(("unit", "scale", "shift"), [("mm", 1, 0), ("m", 1e-3, 0.3), ("mm", 1, -4000)])


def save(scale=1, shift=0, count=24):
    faces = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    records = b""
    for low, high in BOXES:
        corners = np.where(np.indices((2, 2, 2)).reshape(3, 8).T, high, low) * scale + shift
        for triangle in corners[np.concatenate([faces[:, :3], faces[:, [0, 2, 3]]])]:
            records += bytes(12) + triangle.astype("<f4").tobytes() + bytes(2)
    Path("part.STL").write_bytes(bytes(80) + struct.pack("<I", count) + records)


def tunnel():
    return summary("tunnel", "part.STL", "--reynolds", 5, "--resolution", 16, "--blockage", "30%", "--dry-run")


@PLACES
def test_the_tunnel_takes_its_shape_alone(unit, scale, shift):
    save(scale, shift)
    found = tunnel()
    assert found["geometry"]["solid_cells"] == pytest.approx(96, abs=0)
    assert found["flow"]["reference_area"] == pytest.approx(1 / 32, rel=1e-3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_text_with_a_byte_order_mark_gives_the_same_shape(encoding):
    save()
    expected = tunnel()["geometry"]
    records = np.frombuffer(Path("part.STL").read_bytes()[84:], [("points", "<f4", (4, 3)), ("spare", "<u2")])
    text = "\ufeffsolid pièce\r\n"
    for _, *corners in records["points"]:
        vertices = "".join(f"vertex {x} {y} {z}\r\n" for x, y, z in corners)
        text += f"facet normal 0 0 0\r\nouter loop\r\n{vertices}endloop\r\nendfacet\r\n"
    Path("part.STL").write_bytes(f"{text}endsolid".encode(encoding))
    assert tunnel()["geometry"] == expected


@PLACES
def test_a_case_and_the_mixer_find_its_volume(unit, scale, shift):
    save(scale, shift)
    Path("case.toml").write_text(
        f'[geometry]\nfile = "part.STL"\nunit = "{unit}"\ncells = 32\n[fluid]\nname = "water"\n'
        '[boundary]\nleft = { type = "pressure", pressure = 0.01 }\nright = "pressure"\n[time]\nsteps = 1\n'
    )
    for command in [("run", "case.toml"), ("mixer", "part.STL", "--unit", unit, "--cell", "31.25um")]:
        found = summary(*command, "--dry-run")
        assert found["geometry"]["fluid_volume"] == pytest.approx(VOLUME, rel=1e-3, abs=0)
        assert not [warning for warning in found["warnings"] if "part.STL" in warning]


def test_doubts_about_place_and_unit_are_named():
    save(shift=1e5)
    assert "lies 50001 of its lengths from the origin" in " ".join(tunnel()["warnings"])
    save(scale=1e-3)
    found = summary("mixer", "part.STL", "--unit", "mm", "--dry-run")
    assert "unusual for a chip; check --unit" in " ".join(found["warnings"])


@pytest.mark.parametrize(("count", "words"), [(0, "0 triangles, but holds 24"), (2**32 - 1, "4294967295 triangles in")])
def test_a_wrong_count_is_refused(count, words):
    save(count=count)
    assert words in refusal("tunnel", "part.STL", "--reynolds", 5)
