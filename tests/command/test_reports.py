"""What a report says and shows, beyond the figures of its summary."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import Image
from running import SOURCE, refusal, summary, tailrace
from small_jobs import prepare


def test_a_gif_has_the_colours_of_its_frames():
    tailrace(*prepare("solutes"), "--frames", 2, "--out", "out", env=os.environ | {"PATH": "."})
    shown, frame = (np.asarray(Image.open(f"out/{n}").convert("RGB"), float) for n in ("movie.gif", "frames/00000.png"))
    assert np.abs(shown - frame).mean() < 2


@pytest.mark.parametrize("kind", ["pores", "solutes"])
def test_links_lead_to_the_other_reports(kind):
    words = prepare(kind, stem="a 100%?")
    if kind == "pores":
        words.insert(1, prepare(kind)[1])
    else:
        Path(words[1]).write_text(re.sub(r"time = .*", "time.end = 0.1", Path(words[1]).read_text()))
    tailrace(*words, "--out", "out")
    links = re.findall(r'href="([^"?#]*)"', Path("out/report.html").read_text())
    assert {Path("out", unquote(link)) for link in links} == set(Path("out").glob("*/report.html")) != set()


def test_a_pipes_reynolds_number_is_on_its_bore():
    found = summary("run", SOURCE / "examples/pipe.toml", "--steps", 1)
    assert found["flow"]["reference_length"] == pytest.approx(4e-3, rel=0.02)


@pytest.mark.parametrize("every", [0, 60])
def test_resuming_is_advised_only_with_a_checkpoint(every):
    words = [*prepare("flow"), "--checkpoint-every", every]
    tailrace(*words)
    assert ("--resume" in refusal(*words)) == (every > 0)


@pytest.mark.parametrize("kind", ["poisson", "pores", "mixer"])
def test_resuming_is_not_advised_to_a_job_that_cannot(kind):
    tailrace(*prepare("flow"))
    assert Path("input.out/checkpoint.bin").exists()
    said = refusal(*prepare(kind))
    assert "--overwrite" in said and "--resume" not in said


def test_the_three_cuts_of_a_solution_share_their_scale():
    def middle(file):
        picture = Image.open(file).convert("RGB")
        return picture.getpixel((picture.width // 2, picture.height // 2))

    colours = []
    for peak in (3, 5):
        fixed = np.full((15, 15, 15), 2.0)
        fixed[0, 0, 0] = np.nan
        fixed[7, 0, 1], fixed[0, 7, 1] = peak, 1  # in the cuts across z and across y alone
        np.save("fixed.npy", fixed)
        tailrace("poisson", "--fixed", "fixed.npy", "--out", peak)
        colours.append({middle(f"{peak}/solution{cut}.png") for cut in ("", "_y", "_x")})
    assert [len(found) for found in colours] == [1, 1]
    assert colours[0] != colours[1]


def test_a_dry_run_calls_the_steps_to_a_steady_flow_a_guess():
    words = ["run", SOURCE / "examples/pipe.toml", "--dry-run"]
    assert re.search(r"are a guess: .* up to \d+", tailrace(*words).stderr)
    assert "guess" not in tailrace(*words, "--steps", 10).stderr


def test_the_guess_for_a_creeping_flow_is_of_the_right_order():
    Path("slow.toml").write_text(
        'geometry = { size = ["2 mm", "0.5 mm"], cell = "50 um" }\nfluid.name = "water"\n'
        'boundary = { left = { type = "flow_rate", flow_rate = 1e-7 }, right = "pressure" }\n'
    )
    guess = summary("run", "slow.toml", "--dry-run")["estimate"]["steps"]
    assert 1 / 3 < guess / summary("run", "slow.toml")["run"]["steps"] < 3
