"""Flows on several ranks give the bits that they give on one."""

import contextlib
import os
import signal
import struct
import subprocess
import time
import xml.etree.ElementTree as ET
import zlib
from pathlib import Path

import numpy as np
import pytest
from launching import SOURCE, Run, command, errors, figures, read_fields

FLUID = '[fluid]\ndensity = 1\nviscosity = "0.02 m^2/s"\n'

# The outlet adapts and the turning disc lies across cuts. The block leaves the top slabs little fluid.
CHANNEL = f"""
[geometry]
size = [4.7, 3.3]
cell = 0.1
solid = [
  {{ name = "disc", shape = "sphere", center = [1.5, 1.37], radius = 0.62, angular_velocity = 0.3 }},
  {{ name = "block", shape = "box", min = [-1, 2.63], max = [4.1, 4] }},
]
{FLUID}
[boundary]
left = {{ type = "flow_rate", flow_rate = 0.5 }}
right = "outflow"
bottom = "slip"
[time]
step = 0.02
steps = 200
[output]
average_from = 1.0
fields_every = 1.5
frames = 2
[[probe]]
at = [3, 1.41]
[[line]]
name = "across"
from = [1.5, 0]
to = [1.6, 3.3]
"""

# It is periodic across the cuts, and its force and its lid change with time.
RING = f"""
[geometry]
size = [1.3, 0.9, 2.3]
cell = 0.1
solid = [
  {{ name = "ball", shape = "sphere", center = [0.6, 0.4, 1.15], radius = 0.33 }},
  {{ name = "rod", shape = "cylinder", center = [0.25, 0.3, 1], radius = 0.16, axis = "z" }},
]
{FLUID}
[boundary]
left = "periodic"
right = "periodic"
back = "periodic"
front = "periodic"
top = {{ type = "wall", velocity = ["0.1*sin(3*t+z)", 0, 0.05] }}
[flow]
acceleration = [0.02, 0, "0.1*cos(t)"]
[time]
step = 0.02
steps = 61
[output]
average_from = 0.3
sample_every = 0.2
frames = 0
view = {{ min = [0, 0.3, 0], max = [1.3, 0.5, 2.3] }}
"""

# It runs from the first slab to the last, and the middle ones have no port.
PIPE = f"""
[geometry]
size = [1.1, 1.0, 2.1]
cell = 0.1
solid = [{{ name = "walls", shape = "cylinder", center = [0.55, 0.5, 1], radius = 0.43, fluid = "inside" }}]
{FLUID}
[boundary]
back = {{ type = "flow_rate", flow_rate = 0.1 }}
front = "pressure"
[flow]
collision = "cumulant"
[time]
step = 0.02
steps = 110
[output]
frames = 0
"""


def write(text):
    Path("case.toml").write_text(text)
    return "case.toml"


def pixels(path):
    """The filtered rows of a PNG, which differ in a few bytes for each pixel that differs."""
    data, at, packed = path.read_bytes(), 8, b""
    while at < len(data):
        (length,) = struct.unpack_from(">I", data, at)
        packed += data[at + 8 : at + 8 + length] if data[at + 4 : at + 8] == b"IDAT" else b""
        at += length + 12
    return np.frombuffer(zlib.decompress(packed), "u1")


def names(run, pattern):
    return sorted(path.relative_to(run.folder) for path in run.folder.rglob(pattern))


def series(run):
    return {entry.get("timestep"): entry.get("file") for entry in ET.parse(run.folder / "fields.pvd").iter("DataSet")}


def assert_same_state(run, one):
    assert (run.folder / "checkpoint.bin").read_bytes() == (one.folder / "checkpoint.bin").read_bytes()
    assert names(run, "*.csv") == names(one, "*.csv")
    for name in names(one, "*.csv"):
        assert (run.folder / name).read_text() == (one.folder / name).read_text(), name
    assert series(run).keys() == series(one).keys()
    for moment, name in series(run).items():
        assert (run.folder / name).exists()
        found, wanted = read_fields(run.folder / name), read_fields(one.folder / series(one)[moment])
        assert {k: v.tobytes() for k, v in found.items()} == {k: v.tobytes() for k, v in wanted.items()}, name


def assert_same(run, one):
    assert_same_state(run, one)
    assert figures(run.summary) == figures(one.summary)
    assert names(run, "*.png") == names(one, "*.png")
    for name in names(one, "*.png"):
        assert np.mean(pixels(run.folder / name) != pixels(one.folder / name)) < 1e-3, name
    assert (run.folder / "report.html").read_text().count("<svg") == (one.folder / "report.html").read_text().count(
        "<svg"
    )


@pytest.mark.parametrize(
    ("case", "precision"), [(CHANNEL, "single"), (RING, "double"), (PIPE, "half")], ids=["channel", "ring", "pipe"]
)
def test_a_case_gives_the_same_results(solve, several, case, precision):
    words = ("run", write(case), "--precision", precision)
    one = solve(1, *words)
    assert np.abs(one.fields()["vorticity"]).max() > 0.1
    for ranks in several:
        assert_same(solve(ranks, *words), one)


def test_a_tunnel_gives_the_same_results(solve, several):
    words = ("tunnel", SOURCE / "examples/disc.png", "--reynolds", 40, "--resolution", 8, "--steps", 100, "--frames", 1)
    assert_same(solve(several[-1], *words), solve(1, *words))


def test_a_rank_may_have_no_fluid(solve, several):
    case = CHANNEL.replace("size = [4.7, 3.3]", "size = [4.7, 0.8]").replace(
        "[-1, 2.63], max = [4.1", "[-1, 0.38], max = [5"
    )
    words = (
        "run",
        write(case[: case.index("[[probe]]")].replace("flow_rate = 0.5", "flow_rate = 0.03")),
        "--frames",
        0,
    )
    assert_same(solve(several[-1], *words), solve(1, *words))


def test_a_dry_run_draws_the_same_picture(solve, several):
    one, run = (solve(ranks, "run", write(RING), "--dry-run") for ranks in (1, several[-1]))
    (name,) = names(one, "*.png")
    assert (run.folder / name).read_bytes() == (one.folder / name).read_bytes()


def test_a_run_goes_on_with_other_numbers_of_ranks(solve, several):
    words = ("run", write(CHANNEL), "--frames", 0)
    solve(several[-1], *words, "--steps", 77, out="parts")
    solve(1, *words, "--steps", 151, "--resume", out="parts")
    parts = solve(2, *words, "--steps", 230, "--resume", out="parts")
    assert_same_state(parts, solve(1, *words, "--steps", 230))
    assert list(series(parts).values()) == ["fields/00000.pvti", "fields/00001.vti", "fields/00002.pvti", "fields.pvti"]
    assert not (parts.folder / "fields.vti").exists()
    assert len(list((parts.folder / "pieces").iterdir())) == 2


def test_fluid_without_a_way_out_is_refused_across_slabs(solve, several):
    plug = '{ shape = "box", min = [-1, -1, 1.42], max = [2, 2, 1.44] }, { name = "walls"'
    run = solve(several[-1], "run", write(PIPE.replace('{ name = "walls"', plug)), status=2)
    (message,) = errors(run.output)
    assert "back1 has no way out" in message


def test_too_few_layers_are_refused(solve):
    run = solve(2, "run", write(PIPE.replace("1.0, 2.1]", "1.0, 0.3]")), status=2)
    (message,) = errors(run.output)
    assert "3 layers along z" in message


def test_divergence_gives_one_message(solve, several):
    case = CHANNEL.replace("0.02 m^2/s", "1e-7 m^2/s").replace("flow_rate = 0.5", "flow_rate = 3")
    words = ("run", write(case + '[flow]\ncollision = "bgk"\n'), "--steps", 5000, "--frames", 0)
    one, run = solve(1, *words, status=3), solve(several[-1], *words, status=3)
    assert errors(run.output) == errors(one.output)
    (message,) = errors(run.output)
    assert "diverged by step" in message
    assert run.summary["status"] == "diverged"


def start_endless(processor, ranks, folder):
    """Returns once the run has saved a checkpoint."""
    words = (
        "run",
        write(CHANNEL.replace("fields_every = 1.5", "")),
        "--frames",
        0,
        "--device",
        processor,
        "--threads",
        1,
    )
    words += ("--checkpoint-every", 0.05, "--out", folder)
    running = subprocess.Popen(
        command(ranks, *words, "--steps", 10**9),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    deadline = time.monotonic() + 300
    while not (folder / "checkpoint.bin").exists() and running.poll() is None and time.monotonic() < deadline:
        time.sleep(0.01)
    return running


def finish(running):
    try:
        return running.wait(300)
    finally:
        running.terminate()


def children(parent):
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"\nPPid:\t{parent}\n" in status.read_text():
                yield int(status.parent.name)


def saved_steps(folder):
    data = (folder / "checkpoint.bin").read_bytes()
    return struct.unpack_from("<q", data, data.index(b"flow.steps\0") + 64)[0]


def test_the_checkpoint_outlives_a_killed_rank(solve, several, processor, tmp_path):
    running = start_endless(processor, several[-1], tmp_path / "killed")
    os.kill(max(children(running.pid)), signal.SIGKILL)
    assert finish(running) != 0
    words = ("run", "case.toml", "--frames", 0, "--steps", saved_steps(tmp_path / "killed") + 100)
    resumed = solve(several[-1] - 1, *words, "--resume", out="killed")
    assert_same_state(resumed, solve(1, *words))


def test_a_signal_ends_the_run_in_good_order(processor, tmp_path):
    running = start_endless(processor, 2, tmp_path / "stopped")
    os.kill(max(children(running.pid)), signal.SIGUSR1)
    assert finish(running) == 130
    run = Run(tmp_path / "stopped", None)
    assert run.summary["status"] == "interrupted"
    assert saved_steps(run.folder) > 0
    assert np.isfinite(run.fields()["velocity"]).all()
