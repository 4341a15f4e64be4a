"""The program runs on a processor without AVX, and finds the same figures."""

import json
import platform
import subprocess

import pytest
from running import PROGRAM, summary, tailrace
from small_jobs import KINDS, RESUMABLE, figures, prepare

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="this is no x86-64 program")


def on_nehalem(*words):
    run = subprocess.run(["qemu-x86_64", "-cpu", "Nehalem", PROGRAM, *words], capture_output=True, timeout=600)
    assert run.returncode == 0, run.stderr
    return run.stdout


@pytest.mark.parametrize("kind", KINDS)
def test_a_job_has_the_same_figures(kind):
    words = [*prepare(kind), "--threads", "1", "--overwrite"]
    old = json.loads(on_nehalem(*words, "--device", "cpu", "--json"))
    assert old["run"]["hardware"].endswith("baseline")
    # It has no fused multiply-add, so it rounds otherwise. Some figures of a flow of order 1 are nothing but rounding.
    noise = 1e-4 if kind in RESUMABLE else 0
    assert figures(old) == pytest.approx(figures(summary(*words)), rel=1e-4, abs=noise)


def test_a_table_of_generators_is_the_same(tmp_path):
    on_nehalem("random", "make", "old.dat", "--streams", "1")
    tailrace("random", "make", "new.dat", "--streams", "1")
    assert (tmp_path / "old.dat").read_bytes() == (tmp_path / "new.dat").read_bytes()
