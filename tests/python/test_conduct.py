"""Errors, warnings, progress, interruption, threads and memory."""

import gc
import io
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from pathlib import Path

import numpy as np
import pytest
from samples import EXAMPLES, channel, command, rock, wedge

import tailrace as tr

pytestmark = pytest.mark.filterwarnings("ignore::tailrace.TailraceWarning")
DISC = EXAMPLES / "disc.png"
ENDLESS = {
    "tunnel": lambda **options: tr.tunnel(DISC, reynolds=100, resolution=16, steps=10**9, **options),
    "poisson": lambda: tr.poisson(1, shape=(900, 900), boundary="all=fixed:0", method="jacobi"),
    "stencil": lambda: tr.stencil(np.ones((64, 64)), np.ones((3, 3)) / 9, steps=10**11),
    "simulation": lambda: tr.Simulation(channel()).step(10**11),
}


@pytest.mark.parametrize(
    ("name", "path", "options"),
    [
        ("tunnel", "absent.png", {"reynolds": 10}),
        ("tunnel", DISC, {"length": "3 kg", "speed": 1}),
        ("tunnel", DISC, {"reynolds": 10, "steps": 2.5}),
        ("mixer", DISC, {"inlet": "left1:1uL/min"}),
        ("pores", DISC, {"voxel": "1 um", "measure": "colour"}),
        ("species", "absent", {}),
        ("run", DISC, {"device": "abacus"}),
    ],
)
def test_an_error_has_the_message_of_the_command(name, path, options):
    with pytest.raises(tr.InputError) as raised:
        getattr(tr, name)(path, **options)
    done = command(name, path, *(f"--{key}={value}" for key, value in options.items()))
    assert (done.returncode, done.stderr.splitlines()[-1]) == (2, f"tailrace: {raised.value}")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tr.tunnel(np.ones(9), reynolds=9), r"shape \(9,\) is no picture"),
        (lambda: tr.tunnel(np.full((9, 9), np.nan), reynolds=9), "row 0, column 0 holds nan"),
        (lambda: tr.tunnel(wedge(), reynolds=9, resume=True), "none are written without --out"),
        (lambda: tr.tunnel("-\udcff.png", reynolds=9), "no such file"),
        (lambda: tr.pores(np.zeros((0, 4, 4)), voxel=1e-6), "is empty"),
        (lambda: tr.pores(np.ones((4, 4), complex), voxel=1), "holds complex128"),
        (lambda: tr.pores([[1, 2], [3]], voxel=1), "is no array"),
        (lambda: tr.poisson(np.ones((4, 4)), fixed=np.ones((4, 5))), "does not match"),
        (lambda: tr.run(channel(fluid={"viscosty": 1})), 'did you mean "viscosity"'),
        (lambda: tr.run(channel(fluid={"density": -1})), "^fluid.density cannot be -1"),
        (lambda: tr.run({"time": {"end": object()}}), "end: a case cannot hold"),
        (lambda: tr.run(3), "give a path, a dict"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(tr.InputError, match=message):
        call()


def test_an_unknown_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="did you mean 'reynolds'"):
        tr.tunnel(DISC, reynold=100)


def test_a_run_that_did_not_converge_raises_and_keeps_its_result():
    with pytest.raises(tr.ConvergenceError, match="raise --max-iterations") as raised:
        tr.poisson(rock(), boundary="all=fixed:0", max_iterations=1)
    assert raised.value.result.summary["status"] == "not_converged"
    assert raised.value.result.fields["solution"].max() > 0


def test_warnings_point_at_the_caller_and_may_stop_the_run():
    with pytest.warns(tr.TailraceWarning, match="--voxel is not given") as caught:
        result = tr.pores(rock(), measure="tortuosity", axes="x")
    assert (caught[0].filename, str(caught[0].message)) == (__file__, result.summary["warnings"][0])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(tr.TailraceWarning):
            tr.pores(rock(), measure="tortuosity")


def test_a_result_shows_itself_and_can_be_pickled():
    result = tr.run(channel(geometry={"size": [8, 8], "cell": 1}), steps=10)
    result.summary["warnings"].append("<script>")
    assert "Grid " in repr(result)
    page = result._repr_html_()
    assert ("data:image/png;base64,iVBOR" in page, "<table>" in page, "<script>" in page) == (True, True, False)
    copy = pickle.loads(pickle.dumps(result))
    assert copy._repr_html_() == page
    assert np.array_equal(copy.fields["velocity"], result.fields["velocity"])


class Terminal(io.StringIO):
    """Presses Ctrl-C once it has seen progress."""

    def isatty(self):
        return True

    def write(self, text):
        if text.startswith("\r") and "\r" not in self.getvalue():
            threading.Timer(0.03, os.kill, (os.getpid(), signal.SIGINT)).start()
        return super().write(text)


@pytest.fixture
def terminal(monkeypatch):
    def attach():
        monkeypatch.setattr(sys, "stderr", Terminal())
        return sys.stderr

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield attach
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.parametrize("name", ENDLESS)
def test_a_long_call_shows_progress_and_stops_on_ctrl_c(name, terminal):
    screen = terminal()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS[name]()
    assert ("residual" if name == "poisson" else "left") in screen.getvalue()
    assert screen.getvalue().endswith(" \r")


def test_an_interrupted_run_leaves_its_checkpoint(terminal, folder):
    terminal()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS["tunnel"](out="cut", frames=0)
    assert (folder / "cut/checkpoint.bin").exists()
    assert '"interrupted"' in (folder / "cut/summary.json").read_text()


def test_quiet_says_nothing(capfd):
    tr.poisson(rock(), boundary="all=fixed:0", quiet=True)
    assert capfd.readouterr() == ("", "")
    tr.poisson(rock(), boundary="all=fixed:0")
    assert "Device: " in capfd.readouterr().err


def test_other_threads_run_during_a_call():
    # So long an interval leaves a release of the GIL as the only way for this thread to run.
    interval, calling, seen = sys.getswitchinterval(), [], 0

    def call():
        calling.append(True)
        tr.run(channel(), steps=50000, quiet=True, threads=1)
        calling.clear()

    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=call)
        thread.start()
        while thread.is_alive():
            seen += len(calling)
            time.sleep(0.001)
    finally:
        sys.setswitchinterval(interval)
    assert seen > 3


def test_two_hundred_cycles_leave_memory_flat(device):
    case, source = channel(geometry={"size": [192, 96], "cell": 1}), np.ones((96, 192))
    mesh, options = tr.Mesh.box([40, 40]), {"device": device, "quiet": True}

    def cycle(number):
        flow = tr.Simulation(case, **options)
        flow.step(4)
        flow.set(velocity=flow.fields["velocity"])
        tr.poisson(source, boundary="all=fixed:0", **options)
        tr.stencil(source, np.ones((3, 3)), steps=2, **options)
        tr.SpeciesSolver(mesh, ["a", "b"], inert="b", device=device).step(time=1)
        with pytest.raises(tr.InputError):
            tr.poisson(source, fixed=source.T, **options)
        if number % 4 == 0:
            tr.run(case, steps=4, **options)

    def resident():
        gc.collect()
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    sizes = []
    for number in range(240):
        cycle(number)
        if number % 20 == 19:
            sizes.append(resident())
    # Losing one field in each cycle would add 15 MB.
    assert min(sizes[-2:]) - max(sizes[:2]) < 4e6
