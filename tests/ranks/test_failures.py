"""What is the same for every command: where ranks run, what they print, and how they end."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from launching import MPIRUN, PROGRAM, SOURCE, errors, launch

BOX = ["poisson", "--shape", "12x10x16", "--source", 1, "--boundary", "all=fixed:0"]


def side_by_side(*programs):
    """One rank for each list of mpirun's options and a command."""
    words = [word for program in programs for word in [":", "-n", "1", *map(str, program)]]
    return subprocess.run([*MPIRUN, *words[1:]], capture_output=True, text=True, timeout=120)


def test_ranks_share_out_the_cores():
    threads = re.findall(r"Rank \d +cpu .*, (\d+) thread", launch(2, "info").stdout)
    if not threads:
        pytest.skip("these ranks run on GPUs")
    assert list(map(int, threads)) == 2 * [max(len(os.sched_getaffinity(0)) // 2, 1)]


def test_a_run_without_mpirun_does_not_start_mpi(monkeypatch):
    monkeypatch.setenv("OMPI_MCA_pml", "none_such")  # with which MPI could not start
    assert "Rank" not in launch(1, "info").stdout
    assert subprocess.run([*MPIRUN[:6], "-n", "2", PROGRAM, "info"], capture_output=True).returncode != 0


def test_one_rank_speaks(solve):
    one, three = solve(1, *BOX), solve(3, *BOX)
    for stream in ["stdout", "stderr"]:
        labels = [[line.split()[0] for line in getattr(run.output, stream).splitlines()] for run in (one, three)]
        assert labels[0] == labels[1]
    assert "3 ranks" in three.summary["run"]["hardware"]
    assert launch(3, "--help").stdout == launch(1, "--help").stdout


def test_a_file_that_one_rank_cannot_see_ends_all():
    for folder in "here", "there":
        Path(folder).mkdir()
    np.save("here/f.npy", np.ones((8, 8)))
    words = [PROGRAM, "poisson", "--source", "f.npy", "--boundary", "all=fixed:0"]
    done = side_by_side(*(["--wdir", Path(folder).resolve(), *words] for folder in ["here", "here", "there"]))
    assert done.returncode == 2
    [message] = errors(done)
    assert '"f.npy" is neither a plain number nor a file' in message


def test_a_bad_value_in_the_last_slab_is_named_as_on_one_rank(solve):
    conductivity = np.ones((16, 5, 6))
    conductivity[14, 2, 3] = -2
    np.save("k.npy", conductivity)
    said = [errors(solve(ranks, "poisson", "--conductivity", "k.npy", status=2).output) for ranks in (1, 4)]
    assert said[0] == said[1]
    assert len(said[0]) == 1 and "[14, 2, 3] is negative (-2)" in said[0][0]


@pytest.mark.parametrize("rank", [0, 2])
def test_a_failed_write_on_one_rank_ends_all(solve, rank):
    Path(f"on3/pieces/solution.{rank}.vti.tailrace-part/in the way").mkdir(parents=True)
    run = solve(3, *BOX, "--overwrite", status=1)
    [message] = errors(run.output)
    assert f"solution.{rank}.vti: cannot write it" in message
    assert not (run.folder / "solution.pvti").exists()


@pytest.mark.parametrize(
    "option, piece",
    [("--overwrite", "new.tailrace-part/pieces/fields.1.vti"), ("--resume", "pieces/fields.1.vti.tailrace-part")],
)
def test_a_full_disk_on_one_rank_leaves_the_earlier_pieces(option, piece):
    words = ["run", SOURCE / "examples/couette.toml", "--out", "out", "--frames", 0, "--steps"]
    launch(2, *words, 10)
    earlier = {path: path.read_bytes() for path in [*Path("out/pieces").iterdir(), Path("out/fields.pvti")]}
    full = ["strace", "-qo", os.devnull, "--inject=/^open:error=ENOSPC", "-P", f"out/{piece}.tailrace-part"]
    done = side_by_side([PROGRAM, *words, 20, option], [*full, PROGRAM, *words, 20, option])
    [message] = errors(done)
    assert done.returncode == 1 and "No space left" in message
    assert {path: path.read_bytes() for path in earlier} == earlier
    launch(2, *words, 20, "--resume")
    assert all(path.read_bytes() != earlier[path] for path in Path("out/pieces").iterdir())
    assert not list(Path("out").rglob("*.tailrace-part"))


def test_earlier_results_are_kept_or_wholly_replaced(solve):
    folder = solve(4, *BOX, out="results").folder
    [message] = errors(solve(2, *BOX, out="results", status=2).output)
    assert "--overwrite" in message and len(list(folder.glob("pieces/*"))) == 4
    solve(1, *BOX, "--overwrite", out="results")
    assert {path.name for path in folder.iterdir()} == {path.name for path in solve(1, *BOX).folder.iterdir()}


def test_too_many_ranks_are_refused(solve):
    [message] = errors(solve(4, "poisson", "--shape", "9x9x6", "--source", 0, status=2).output)
    assert "6 layers along z" in message and "3 ranks or fewer" in message


def test_ranks_with_different_commands_are_refused():
    done = side_by_side([PROGRAM, *BOX, "--out", "a"], [PROGRAM, *BOX, "--out", "b"])
    assert done.returncode == 2 and len(errors(done)) == 1
    assert not Path("a").exists()


def test_a_pipe_is_refused_before_it_is_opened():
    os.mkfifo("drawing")
    [message] = errors(launch(3, "tunnel", "drawing", "--reynolds", 20, status=2))
    assert "drawing: this is a pipe" in message


@pytest.mark.parametrize("option", ["--resume", "--overwrite"])
def test_a_file_in_the_way_of_the_pieces_is_refused_before_the_run(option):
    words = ["run", SOURCE / "examples/couette.toml", "--out", "out", "--frames", 0, "--steps"]
    launch(1, *words, 10)
    Path("out/pieces").write_text("mine")
    earlier = {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}
    [message] = errors(launch(2, *words, 10**10, option, status=2))
    assert "pieces was not written by Tailrace" in message
    assert {path: path.read_bytes() for path in earlier} == earlier


def test_a_stop_while_mpi_starts_is_in_good_order():
    words = [PROGRAM, "run", SOURCE / "examples/couette.toml", "--frames", 0, "--steps", 10**10]
    early = ["strace", "-qo", os.devnull, "--inject=connect:signal=USR1:when=1"]
    assert side_by_side(words, [*early, *words]).returncode == 130
