"""The random streams: the shipped table, and the dieharder battery."""

import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from findings import Finding
from runner import ROOT, Run, Runner, Unavailable

# Every test that dieharder rates as good. Those that take a tuple size get a few.
TESTS = [
    *(["-d", str(test)] for test in (17, 0, 1, 2, 3, 4, 8, 9, 10, 11, 12, 13, 15, 16, 100, 101, 102, *range(204, 210))),
    *(
        ["-d", str(test), "-n", str(size)]
        for test, sizes in {200: (1, 4, 8), 201: (2, 5), 202: (2, 5), 203: (0, 1, 7)}.items()
        for size in sizes
    ),
]


def timed(runner: Runner, start: float) -> Run:
    """Stands for work that has no summary of its own."""
    run = {"hardware": f"{len(os.sched_getaffinity(0))} cores", "seconds": time.perf_counter() - start}
    return Run(runner.folder, {"status": "ok", "geometry": {"cells": []}, "run": run})


def table(runner: Runner) -> list[Finding]:
    start = time.perf_counter()
    runner.folder.mkdir(parents=True, exist_ok=True)
    path = runner.folder / "mt607.dat"
    subprocess.run([runner.program, "random", "make", path, "--overwrite"], check=True, stdout=subprocess.DEVNULL)
    same = path.read_bytes() == (ROOT / "src/tailrace/random/mt607.dat").read_bytes()
    result = "the same" if same else "different"
    return [Finding(timed(runner, start), "32,768 sets, searched again", result, "the shipped ones", "exact", same)]


def assess(program: Path, generator: str, test: list[str]) -> list[str]:
    """The last lines of results. While one is weak, dieharder adds samples and prints them all again."""
    with subprocess.Popen([program, "random", "words", "--generator", generator], stdout=subprocess.PIPE) as words:
        line = ["dieharder", "-g", "200", "-k", "2", "-Y", "1", *test]
        text = subprocess.run(line, stdin=words.stdout, stdout=subprocess.PIPE, check=True, text=True).stdout
        words.kill()
    results = [line for line in text.split("\n") if line.rstrip().endswith(("PASSED", "WEAK", "FAILED"))]
    samples = results[-1].split("|")[3]
    return [line for line in results if line.split("|")[3] == samples]


def dieharder(runner: Runner, generator: str) -> list[Finding]:
    if not shutil.which("dieharder"):
        raise Unavailable("dieharder is not installed")
    start = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = sum(pool.map(lambda test: assess(runner.program, generator, test), TESTS), [])
    runner.folder.mkdir(parents=True, exist_ok=True)
    (runner.folder / "dieharder.txt").write_text("\n".join(results) + "\n", encoding="utf-8")
    passed = sum("PASSED" in line for line in results)
    texts = "results passed, on 32,768 interleaved streams", f"{passed} of {len(results)}", "dieharder", "all"
    return [Finding(timed(runner, start), *texts, passed == len(results))]
