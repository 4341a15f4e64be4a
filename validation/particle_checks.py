"""The examples with molecules, against Smoldyn and theory."""

import math
import statistics

from findings import Finding, near, under
from runner import ROOT, Runner, Unavailable

# Smoldyn 2.76, over 64 runs: the mean of A and its deviation, by time.
SMOLDYN = {1: (887.56, 9.24), 4: (664.09, 11.95), 8: (496.19, 12.26), 20: (283.09, 9.36)}


def reaction(runner: Runner) -> list[Finding]:
    seeds, seconds = 64, 0.0
    counts: dict[int, list[float]] = {time: [] for time in SMOLDYN}
    for seed in range(seeds):
        run = runner.command("run", ROOT / "examples/particles/reaction.toml", "--seed", str(seed), "--frames", "0")
        seconds += run.summary["run"]["seconds"]
        for time, count in zip(*run.columns("counts.csv", "time", "A"), strict=True):
            if abs(time - round(time)) < 1e-6 and round(time) in counts:
                counts[round(time)].append(count)
    run.summary["run"]["seconds"] = seconds
    findings = []
    for time, (wanted, deviation) in SMOLDYN.items():
        mean = statistics.mean(counts[time])
        error = math.hypot(statistics.stdev(counts[time]) / math.sqrt(seeds), deviation / 8)
        texts = f"{mean:.1f} ({(mean - wanted) / error:+.1f} errors)", f"{wanted:.1f}", "3 errors"
        findings.append(Finding(run, f"A at t = {time}, over {seeds} seeds", *texts, abs(mean - wanted) <= 3 * error))
    return findings


def binding(runner: Runner) -> list[Finding]:
    run = runner.command("run", ROOT / "examples/particles/binding.toml", "--time", "2s", "--frames", "0")
    columns = run.columns("counts.csv", "ligand", "receptor", "complex")
    ligand, receptor, bound = (statistics.mean(column[len(column) // 10 :]) for column in columns)
    in_nanomolar = 1e9 / 6.02214076e23 / (1000 * run.summary["geometry"]["fluid_volume"])
    return [near(run, "dissociation constant (nM)", ligand * receptor / bound * in_nanomolar, 200, 3)]


def dispersion(runner: Runner) -> list[Finding]:
    run = runner.example("particles/dispersion")
    times, variances = (c[len(c) // 6 :] for c in run.columns("displacement.csv", "time", "dye_variance_x"))
    slope = statistics.linear_regression(times, variances).slope
    return [near(run, "effective diffusivity (m²/s)", slope / 2, 1e-9 * (1 + 20**2 / 210), 3)]


def capture(runner: Runner) -> list[Finding]:
    """Also has VTK read the positions of a run that ends while molecules surround the post."""
    try:
        from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader
    except ImportError as error:
        raise Unavailable("the Python package vtk is not installed") from error
    run = runner.example("particles/capture")
    (tracer,) = (each for each in run.summary["particles"]["exits"] if each["species"] == "tracer")
    wanted = run.summary["geometry"]["fluid_volume"] / 4e-8
    residence = near(run, "mean residence time (s), against V/Q", tracer["mean_age"], wanted, 2)

    run = runner.command("run", ROOT / "examples/particles/capture.toml", "--time", "1.5s", "--frames", "0")
    reader = vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(run.folder / "particles.vtu"))
    reader.Update()
    cloud = reader.GetOutput()
    points = [cloud.GetPoint(i) for i in range(cloud.GetNumberOfPoints())]
    outside = sum(math.dist(point, (200e-6, 100e-6, 0)) > 37e-6 and 0 <= point[1] <= 200e-6 for point in points)
    missing = abs(sum(run.summary["particles"]["counts"].values()) - outside)
    return [residence, under(run, "molecules that VTK does not find in the fluid", missing, "the summary", 0)]
