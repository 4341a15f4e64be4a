"""A full disk, a kill, exhausted memory and a second run lose nothing."""

import itertools
import os
import resource
import shutil
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

import pytest
from running import PROGRAM, refusal, summary, tailrace
from small_jobs import KINDS, RESUMABLE, contents, figures_in, leftovers, prepare

ON_CPU = ["--device", "cpu", "--threads", "1", "--quiet"]


@pytest.fixture(scope="module")
def first_runs():
    return {}


@pytest.fixture
def done(kind, first_runs, tmp_path_factory):
    """The words of a job that has been run, with its results in `out`."""
    if kind not in first_runs:
        words = [*prepare(kind), "--out", "out", *ON_CPU]
        tailrace(*words)
        first_runs[kind] = words, shutil.copytree(".", tmp_path_factory.mktemp(kind), dirs_exist_ok=True)
    words, folder = first_runs[kind]
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    return words


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def error_of(run):
    (line,) = [line for line in run.stderr.splitlines() if line.startswith("tailrace:")]
    return line


def killed_at(call, count, *words):
    """Kills the command as a thread of it is about to make such a system call for the count-th time, if one does."""
    tracer = ["strace", "-fqo", os.devnull, f"--trace=/^{call}", f"--inject=/^{call}:signal=KILL:when={count}"]
    run = subprocess.run([*tracer, PROGRAM, *words], capture_output=True, text=True, timeout=600)
    assert run.returncode in (0, -signal.SIGKILL), run.stderr
    return run.returncode != 0


@pytest.fixture
def small_disk():
    """A folder with room for 8 MB, which only a child process has mounted."""
    Path("disk").mkdir()
    script = "mount -t tmpfs -o size=8m none disk && echo mounted && exec cat"
    with subprocess.Popen(
        ["unshare", "-rm", "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        if not child.stdout.readline():
            pytest.skip("no file system can be mounted here")
        yield Path(f"/proc/{child.pid}/cwd/disk")


@pytest.mark.parametrize("kind", KINDS)
def test_a_full_disk_leaves_the_earlier_results(kind, done, small_disk):
    for name in os.listdir():
        if name != "disk":
            shutil.move(name, small_disk)
    before = contents(small_disk)
    for room in 0, 40_000:
        (small_disk / "ballast").write_bytes(b"")
        (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        assert "No space left" in error_of(tailrace(*done, "--overwrite", status=1, cwd=small_disk))
        (small_disk / "ballast").unlink()
        assert contents(small_disk) == before
    tailrace(*done, "--overwrite", cwd=small_disk)
    assert contents(small_disk).keys() == before.keys() and not leftovers(small_disk)


@pytest.mark.parametrize("kind", RESUMABLE)
def test_a_resumed_run_that_cannot_write_leaves_every_file_and_can_be_resumed(kind, done):
    longer = ["run", "out/case.toml", "--steps", "30", *ON_CPU]
    before = contents("out")
    failed = tailrace(*longer, "--resume", status=1, preexec_fn=limit(resource.RLIMIT_FSIZE, 30_000))
    assert "File too large" in error_of(failed)
    after = contents("out")
    assert after.keys() >= before.keys() and not leftovers()
    assert all(after[name] == before[name] for name in ["summary.json", "report.html"])
    tailrace(*longer, "--resume")
    assert figures_in("out")["/run/steps"] == 30


@pytest.mark.parametrize("kind", KINDS)
def test_kills_leave_the_earlier_results_and_one_draft(kind, done):
    before, figures = contents("."), figures_in("out")
    for _ in range(2):
        assert killed_at("rename", 2, *done, "--overwrite")
        assert contents(".") == before
    assert [path.name for path in Path("out").glob("*.tailrace-part")] == ["new.tailrace-part"]
    tailrace(*done, "--overwrite")
    assert contents(".").keys() == before.keys() and figures_in("out") == figures and not leftovers()


@pytest.mark.parametrize("kind", ["poisson"])
@pytest.mark.parametrize("call", ["rename", "unlink"])
def test_no_moment_of_a_kill_mixes_two_runs_or_loses_both(kind, done, call):
    shutil.move("out", "earlier")
    other = [word.replace("fixed:1", "fixed:2") for word in done]
    tailrace(*other)
    old, new = contents("earlier"), contents("out")
    timed = {"summary.json", "report.html"}

    def is_part_of(files, whole):
        return all(data == whole[name] or (whole is new and name in timed) for name, data in files.items())

    seen = set()
    for count in itertools.count(1):
        shutil.rmtree("out")
        shutil.copytree("earlier", "out")
        if not killed_at(call, count, *other, "--overwrite"):
            break
        left = contents("out")
        assert is_part_of(left, old) or is_part_of(left, new)
        assert "summary.json" not in left or left.keys() == old.keys()
        # Even a run that is refused first finishes a replacement.
        tailrace(*other, "--overwrite", "--tolerance", "-1", status=2)
        left = contents("out")
        assert left == old or (left.keys() == new.keys() and is_part_of(left, new))
        seen.add(figures_in("out") == figures_in("earlier"))
    assert seen == {True, False}


@pytest.mark.parametrize("kind", ["flow"])
def test_a_killed_replacement_is_resumed_from_its_own_checkpoint(kind, done):
    before = contents("out")
    endless = [*done, "--precision", "double", "--checkpoint-every", "1us"]
    assert killed_at("fsync", 1, *endless, "--steps", "100000", "--overwrite")
    assert contents("out") == before
    resumed = summary("run", "input.toml", "--out", "out", "--precision", "double", "--steps", 200, "--resume")
    assert resumed["run"]["resumed_from"] > 0 and resumed["run"]["precision"] == "double" and not leftovers()
    tailrace("run", "input.toml", "--precision", "double", "--steps", 200, "--out", "whole", *ON_CPU)
    assert contents("out")["fields.vti"] == contents("whole")["fields.vti"]


@pytest.mark.parametrize("kind", ["species"])
def test_a_time_folder_that_was_being_replaced_is_finished_by_the_next_run(kind, done):
    new = contents("input/0.05")
    for name in new:
        Path("input/0.05", name).write_text("earlier")
    Path("input/0.05/p").write_text("not ours")
    assert killed_at("rename", len(new) + 3, *done, "--overwrite")
    assert list(contents("input/0.05").values()).count(b"earlier") == len(new) - 1
    tailrace(*done, status=2)
    assert contents("input/0.05") == new | {"p": b"not ours"} and not leftovers("input")


@pytest.mark.parametrize("kind", ["poisson"])
def test_what_a_killed_first_run_had_begun_is_not_in_the_way(kind, done):
    shutil.rmtree("out")
    assert killed_at("rename", 1, *done) and leftovers()
    tailrace(*done)
    assert not leftovers()


@pytest.fixture
def stopped_at():
    """Starts the command, and returns it once it has stopped at its first such system call."""
    children = []

    def start(call, *words, path=None):
        log = Path(f"calls{len(children)}.txt")
        log.touch()
        tracer = ["strace", "-Dqo", log, f"--trace=/^{call}", f"--inject=/^{call}:signal=STOP:when=1"]
        tracer += ["-P", path] if path else []
        children.append(child := subprocess.Popen([*tracer, PROGRAM, *words], stderr=subprocess.PIPE, text=True))
        while "stopped by SIGSTOP" not in log.read_text():
            assert child.poll() is None, child.stderr.read()
            time.sleep(0.005)
        return child

    yield start
    for child in children:
        child.kill()
        child.communicate()


def go_on(child):
    child.send_signal(signal.SIGCONT)
    return child.communicate(timeout=600)[1], child.returncode


@pytest.mark.parametrize("kind", KINDS)
def test_a_second_run_is_refused_while_the_first_writes(kind, done, stopped_at):
    figures = figures_in("out")
    first = stopped_at("rename", *done, "--overwrite")
    for option in ["--overwrite", "--resume"]:
        assert "another run is writing" in error_of(tailrace(*done, option, status=2))
    assert go_on(first)[1] == 0 and figures_in("out") == figures and not leftovers()


def test_results_that_appear_while_a_run_is_set_up_are_not_replaced(stopped_at):
    words = [*prepare("poisson"), "--out", "out", *ON_CPU]
    slow = stopped_at("mkdir", *words)
    tailrace(*words)
    results = contents("out")
    said, status = go_on(slow)
    assert status == 2 and "--overwrite" in said and contents("out") == results


@pytest.mark.parametrize("kind", KINDS)
def test_exhausted_memory_leaves_the_earlier_results(kind, done):
    """The cap rises from one under which the program only just starts to one under which the job ends."""
    before, failures = contents("out"), []
    for megabytes in itertools.count(16, 8):
        options = {"capture_output": True, "text": True, "preexec_fn": limit(resource.RLIMIT_AS, megabytes << 20)}
        if subprocess.run([PROGRAM, "--version"], **options).returncode != 0:
            if megabytes > 1024:
                pytest.skip("this build does not start under a cap")
            continue
        run = subprocess.run([PROGRAM, *done, "--overwrite"], **options)
        if run.returncode == 0:
            break
        failures.append(error_of(run))
        assert run.returncode == 2 and "memory" in failures[-1] and contents("out") == before
    assert failures and not leftovers()


@pytest.mark.parametrize("kind", KINDS)
def test_an_exhausted_gpu_leaves_the_earlier_results(kind, request):
    cupy = pytest.importorskip("cupy")
    if "cuda:0" not in tailrace("info").stdout:
        pytest.skip("this machine has no cuda")
    words = [word.replace("cpu", "cuda") for word in request.getfixturevalue("done")]
    runtime, held, failures = cupy.cuda.runtime, [], 0
    try:
        # Small blocks come last, and are given back first: a context of the command's own needs some hundred MB.
        for size in 1 << 30, 1 << 25:
            while runtime.memGetInfo()[0] > (2 << 30 if size > 1 << 25 else 2 * size):
                held.append(runtime.malloc(size))
        before = contents("out")
        while (run := subprocess.run([PROGRAM, *words, "--overwrite"], capture_output=True, text=True)).returncode:
            assert run.returncode == 2 and "memory" in error_of(run) and contents("out") == before
            failures += 1
            for _ in range(4):
                runtime.free(held.pop())
    finally:
        for block in held:
            runtime.free(block)
    assert failures > 0 and not leftovers()


@pytest.mark.parametrize("kind", ["flow"])
@pytest.mark.parametrize("redirection, status", [(">/dev/full", 1), (">&-", 1), ("2>&-", 0), ("<&- >&- 2>&-", 1)])
def test_a_full_or_closed_standard_stream_spoils_no_file(kind, done, redirection, status):
    figures, listed = figures_in("out"), Path("out/.tailrace-files").read_text().splitlines()
    shutil.rmtree("out")
    words = [word for word in done if word != "--quiet"]
    run = subprocess.run(["sh", "-c", f'"$@" {redirection}', "sh", PROGRAM, *words], capture_output=True, text=True)
    assert run.returncode == status and ("2>" in redirection or "standard output" in error_of(run))
    assert figures_in("out") == figures and set(Path("out/.tailrace-files").read_text().splitlines()) == set(listed)


@pytest.mark.parametrize("kind", ["solutes"])
def test_a_replacement_leaves_nothing_of_another_kind_of_run_but_the_users_files(kind, done):
    Path("out/flow/notes.txt").write_text("mine")
    words = [*prepare("poisson"), *ON_CPU]
    tailrace(*words, "--out", "out", "--overwrite")
    tailrace(*words, "--out", "fresh")
    assert contents("out").keys() == contents("fresh").keys() | {"flow/notes.txt"}


@pytest.mark.parametrize("kind", ["poisson"])
def test_a_users_file_in_the_way_of_late_results_costs_neither_them_nor_the_earlier_ones(kind, done):
    Path("out/slice_z.png").write_text("mine")
    before = contents("out")
    said = error_of(tailrace(*prepare("pores"), *ON_CPU, "--out", "out", "--overwrite", status=2))
    assert "stay in out/new.tailrace-part" in said and "slice_z.png was not written by Tailrace" in said
    assert contents("out") == before and figures_in("out/new.tailrace-part")["/pores/porosity"] > 0.8


@pytest.mark.parametrize("kind", ["poisson"])
def test_stored_inputs_stay_as_long_as_the_case_names_them(kind, done):
    Path("out/inputs").mkdir()
    for name in "named", "stale":
        shutil.copy("input.npy", f"out/inputs/{name}.npy")
        with open("out/.tailrace-files", "a") as listed:
            listed.write(f"inputs/{name}.npy\n")
    tailrace(*(word.replace("input.npy", "out/inputs/named.npy") for word in done), "--overwrite")
    tailrace("run", "out/case.toml", "--out", "out", "--overwrite", *ON_CPU)
    assert os.listdir("out/inputs") == ["named.npy"]
    tailrace(*done, "--overwrite")
    assert not Path("out/inputs").exists()


def test_a_table_is_replaced_whole_or_not_at_all():
    make = ["random", "make", "t.dat", "--threads", "1", "--streams"]
    tailrace(*make, 1)
    before = contents(".")
    assert "File too large" in error_of(
        tailrace(*make, 2, "--overwrite", status=1, preexec_fn=limit(resource.RLIMIT_FSIZE, 20))
    )
    assert killed_at("rename", 1, *make, "2", "--overwrite") and contents(".") == before
    rivals = [subprocess.Popen([PROGRAM, *make[:2], "u.dat", *make[3:], str(count)]) for count in (1, 2)]
    statuses = [rival.wait() for rival in rivals]
    assert sorted(statuses) == [0, 2] and Path("u.dat").stat().st_size == len(before["t.dat"]) * (1 + statuses.index(0))
    tailrace(*make, 2, "--overwrite")
    assert Path("t.dat").stat().st_size == 2 * len(before["t.dat"]) and not leftovers()


def parts_of(checkpoint):
    parts, at = {}, 24
    while at < len(checkpoint):
        name, _, records, size = struct.unpack_from("<44sIQQ", checkpoint, at)
        parts[name.rstrip(b"\0").decode()] = records, size, checkpoint[at + 64 : at + 64 + records * size]
        at += 68 + records * size
    return parts


def part(name, records, size, data):
    """With the right checksums, whatever it promises."""
    check = zlib.crc32(struct.pack("<44sIQQ", name.encode(), 0, records, size))
    return struct.pack("<44sIQQ", name.encode(), check, records, size) + data + struct.pack("<I", zlib.crc32(data))


@pytest.mark.parametrize("kind", ["molecules"])
def test_a_checkpoint_that_promises_more_than_it_holds_is_refused(kind, done):
    path = Path("out/checkpoint.bin")
    whole = path.read_bytes()
    parts = parts_of(whole)

    def changed(changes):
        return whole[:24] + b"".join(part(name, *rest) for name, rest in (parts | changes).items())

    assert changed({}) == whole
    many = b"".join(part(f"p{i}", 0, 1, b"") for i in range(5000))
    damaged = [changed({"run.times": (records, 8, b"")}) for records in (1 << 28, 1 << 61, (1 << 64) - 1)]
    damaged += [changed({"particles.count": (1, 4, struct.pack("<i", count))}) for count in (2_000_000_000, -1)]
    damaged += [changed({"run.censuses": (0, parts["run.censuses"][1], b"")}), changed({"traits": (1, 0, b"")})]
    damaged += [whole[:24] + many + whole[24:], whole[:24] + part("traits", 0, 1, b"") + whole[24:]]
    damaged += [whole[:length] for length in (0, 30, len(whole) // 2, len(whole) - 1)]
    for checkpoint in damaged:
        path.write_bytes(checkpoint)
        before = contents("out")
        assert "checkpoint is damaged" in refusal("run", "input.toml", "--out", "out", "--resume")
        assert contents("out") == before

    # A file with a hole is as long as it says, and costs no room.
    with path.open("wb") as file:
        file.write(whole[:24] + part("traits", 1 << 32, 1, b""))
        file.seek(1 << 32, os.SEEK_CUR)
        file.write(part("end", 0, 1, b""))
    assert "checkpoint is damaged" in refusal("run", "input.toml", "--out", "out", "--resume")
    path.unlink()
    os.mkfifo(path)
    assert "no checkpoint" in refusal("run", "input.toml", "--out", "out", "--resume")


def test_species_that_are_interrupted_in_their_first_iteration_keep_their_figures(stopped_at):
    Path("c.toml").write_text(
        """geometry = { size = [2, 1], cells = 20 }
        fluid = { density = 1, viscosity = "0.1 m^2/s" }
        boundary = { left = { type = "flow_rate", flow_rate = 0.5, concentration = { A = 1 } }, right = "pressure" }
        species.A.diffusivity = 0.01"""
    )
    # The case is stored between the flow and the species.
    run = stopped_at("open", "run", "c.toml", *ON_CPU, path="c.out/case.toml.tailrace-part")
    run.send_signal(signal.SIGINT)
    assert go_on(run)[1] == 130
    assert figures_in("c.out")["/species/A/inlet_mean"] == pytest.approx(1)


def test_a_benchmark_of_one_precision_refuses_another():
    assert "benchmark poisson has only one" in refusal("bench", "poisson", "--precision", "single")
