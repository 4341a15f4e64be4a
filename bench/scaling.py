"""Ranks beside threads, their memory and their halos: scaling.py TAILRACE [speed|gpu|memory|halos|model ...]."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROUNDS = 3
MPIRUN = ["mpirun", "-q", "--allow-run-as-root", "--oversubscribe"]

TUNNEL = """
[geometry]
size = [{size}]
cell = 1
[fluid]
density = 1
viscosity = "0.01 m^2/s"
[boundary]
left = {{ type = "velocity", velocity = [{velocity}] }}
right = {{ type = "outflow", velocity = [{velocity}] }}
all = {{ type = "slip" }}
[output]
sample_every = 1e9
"""


def output_of(command: list[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(benchmark: str, one: list[str], two: list[str]) -> None:
    """The two commands take turns, so that a machine that changes its pace favours neither."""
    rates: dict[str, tuple[list[float], list[float]]] = {}
    for _ in range(ROUNDS):
        for side, command in enumerate((one, two)):
            results = json.loads(output_of([*command, benchmark, "--json", "--quiet"]))
            last = {re.sub(r", \d+ (threads?|ranks)", "", entry["case"]): entry["rate"] for entry in results}
            for case, rate in last.items():
                rates.setdefault(case, ([], []))[side].append(rate)
    for case, (first, second) in rates.items():
        a, b = statistics.median(first), statistics.median(second)
        print(f"{benchmark:8} {case:52} {a:8.4g} {b:8.4g} {b / a:5.0%}", flush=True)


def speed(program: str) -> None:
    print("Two threads, and two ranks of one, on the same two cores")
    cores = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]
    words = [program, "bench", "--device", "cpu", "--threads"]
    for benchmark in ("flow3d", "flow2d", "species", "stencil"):
        compare(benchmark, [*cores, *words, "2"], [*cores, *MPIRUN, "--bind-to", "none", "-n", "2", *words, "1"])


def gpu(program: str) -> None:
    print("One rank, and two on the same card")
    words = [program, "bench", "--device", "cuda:0"]
    compare("flow3d", words, [*MPIRUN, "-n", "2", *words])


def memory(program: str) -> None:
    """GNU time reports the largest of the processes below it."""
    waves = np.meshgrid(np.fft.fftfreq(256), np.fft.fftfreq(256), np.fft.rfftfreq(256), indexing="ij", sparse=True)
    spectrum = np.fft.rfftn(np.random.default_rng(1).standard_normal((256, 256, 256)))
    field = np.fft.irfftn(spectrum * np.exp(-2 * (4 * np.pi) ** 2 * sum(k * k for k in waves)))
    np.save("rock.npy", field > np.quantile(field, 0.75))
    peaks = []
    for ranks in (1, 4):
        launcher = [*MPIRUN, "-n", str(ranks)] if ranks > 1 else []
        words = ["pores", "rock.npy", "--voxel", "1um", "--axes", "z", "--device", "cpu", "--overwrite", "--quiet"]
        output_of(["time", "-f", "%M", "-o", "peak", *launcher, program, *words])
        peaks.append(int(Path("peak").read_text()) / 1024)
    print(f"A 256³ scan: {peaks[0]:.0f} MiB on one rank, {peaks[1]:.0f} on each of four, {peaks[1] / peaks[0]:.1%}")


def bytes_sent(program: str, words: list[str]) -> int:
    """From the first of two ranks to the second, as Open MPI counts them."""
    counting = ["--mca", "pml", "ob1,monitoring"]
    for name, value in {"enable": "2", "enable_output": "3", "filename": "sent"}.items():
        counting += ["--mca", f"pml_monitoring_{name}", value]
    subprocess.run([*MPIRUN, *counting, "-n", "2", program, *words, "--overwrite", "--quiet"], capture_output=True)
    lines = [line.split("\t") for line in Path("sent.0.prof").read_text().splitlines()]
    return sum(int(line[3].split()[0]) for line in lines if line[:3] == ["E", "0", "1"])


def halos(program: str) -> None:
    """The difference of two runs leaves out what is sent once."""
    for name, cells in {"D3Q19": (128, 64, 32), "D2Q9": (1024, 256)}.items():
        velocity = ", ".join(["0.01"] + ["0"] * (len(cells) - 1))
        Path("box.toml").write_text(TUNNEL.format(size=", ".join(map(str, cells)), velocity=velocity))
        words = ["run", "box.toml", "--frames", "0", "--steps"]
        short, long = (bytes_sent(program, [*words, str(steps)]) for steps in (96, 192))
        print(f"{name}, single: {(long - short) / 96 / np.prod(cells[:-1]):.1f} bytes a step for each cell of a face")
    words = ["poisson", "--shape", "256x256x64", "--source", "1", "--boundary", "all=fixed:0", "--max-iterations"]
    short, long = (bytes_sent(program, [*words, str(iterations)]) for iterations in (2, 4))
    print(f"Poisson, a box: {(long - short) / 2 / 256**2:.1f} bytes an iteration for each cell of a face")


def model(_: str) -> None:
    """D3Q19 in single precision. docs/scaling.md explains it, and says which of these numbers are measured."""
    rate, face_bytes, depth, rims, latency = 30.9e9, 77.0, 2, 2, 20e-6
    for name, bandwidth in {"NVLink, 300 GB/s": 300e9, "network, 50 GB/s": 50e9, "network, 12.5 GB/s": 12.5e9}.items():
        for cells, gpus in [
            ((2000, 2000, 2000), 8),
            ((3200, 1770, 1770), 16),
            ((2048, 2048, 2048), 512),
            ((2000, 2000, 16384), 512),
        ]:
            face, layers = cells[0] * cells[1], cells[2] / gpus
            slab = depth * face * layers / rate
            halo = latency + rims * depth * face * face_bytes / bandwidth
            seconds = max(slab, halo) + rims * 3 * depth * depth * face / rate
            print(
                f"{name:20} {cells} on {gpus:3}: {gpus * rate * slab / seconds / 1e9:6.0f} GLUPS, {slab / seconds:4.0%}"
            )


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    parts = {part.__name__: part for part in (speed, gpu, memory, halos, model)}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in sys.argv[2:] or ["speed", "memory", "halos", "model"]:
            parts[name](program)


if __name__ == "__main__":
    main()
