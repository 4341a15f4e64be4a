"""Folders of slices as scanners and desktops leave them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from running import refusal, summary

SCAN = np.random.default_rng(3).random((12, 10, 14)) < 0.7


def save_slices(extension):
    Path("scan").mkdir()
    for z, layer in enumerate(SCAN):
        name = f"scan/rock_rec{z}.{extension}"
        np.save(name, layer) if extension == "npy" else Image.fromarray(255 * layer.astype(np.uint8)).save(name)


def measure(name):
    found = summary("pores", name, "--voxel", "1um", "--measure", "tortuosity", "--axes", "z", "--overwrite")
    return found["pores"], " ".join(found["warnings"])


@pytest.mark.parametrize("extension", ["TIF", "png", "npy"])
def test_strays_are_left_out(extension):
    np.save("whole.npy", np.asfortranarray(SCAN.astype(">f8")))
    save_slices(extension)
    for name in ["Thumbs.db", ".DS_Store", f"._rock_rec0.{extension}", "notes.txt", "rock_rec.log"]:
        Path("scan", name).write_text("other")
    Image.new("RGB", (64, 48)).save("scan/preview.jpg")
    Image.new("L", (14, 10)).save("scan/rock_rec_spr.tif")
    found, warnings = measure("scan")
    assert found["z"]["tortuosity"] == measure("whole.npy")[0]["z"]["tortuosity"]
    assert f"rock_rec0.{extension} to rock_rec11.{extension}, without preview.jpg, rock_rec_spr.tif" in warnings


def test_a_preview_does_not_stand_in_for_foreign_slices():
    save_slices("bmp")
    Image.new("L", (14, 10)).save("scan/preview.png")
    assert ".bmp: this is a BMP picture" in refusal("pores", "scan", "--voxel", "1um")
