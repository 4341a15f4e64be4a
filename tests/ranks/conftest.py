import shutil
import subprocess
from functools import cache

import pytest
from launching import Run, command, launch


@cache
def placement():
    """What `tailrace info` says on two ranks; nothing without MPI."""
    return subprocess.run(command(2, "info"), capture_output=True, text=True).stdout if shutil.which("mpirun") else ""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    if "Rank 1" not in placement():
        pytest.skip("this needs mpirun, and a program that was built with MPI")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "cuda"])
def processor(request):
    if request.param == "cuda" and "cuda:0" not in placement():
        pytest.skip("this machine has no GPU")
    return request.param


@pytest.fixture
def solve(processor, tmp_path):
    """solve(ranks, words...) runs a command into a folder named after the number of ranks, unless `out` names one."""

    def run(ranks, *words, out=None, status=0):
        folder = tmp_path / (out or f"on{ranks}")
        return Run(folder, launch(ranks, *words, "--device", processor, "--threads", 1, "--out", folder, status=status))

    return run


@pytest.fixture
def several(processor):
    """The numbers of ranks that are compared with one. Those on a GPU share it."""
    return (2, 3, 4) if processor == "cpu" else (2,)
