"""Each check runs a case, and holds its figures to their bounds."""

import bisect
import math
from collections.abc import Callable

import mixer_checks
import particle_checks
import scan_checks
import stream_checks
from findings import Finding, near, under
from runner import ROOT, Run, Runner, Unavailable, outside_input, reference


def published(case: str, quantity: str, column: str = "best") -> float:
    return float(reference("schaefer_turek.csv", case=case, quantity=quantity)[0][column])


def in_interval(run: Run, label: str, value: float | None, case: str, quantity: str) -> Finding:
    value = math.nan if value is None else value
    low, high, best = (published(case, quantity, column) for column in ("lower", "upper", "best"))
    return Finding(run, label, f"{value:.5g}", f"{best:.5g}", f"{low:g} to {high:g}", low <= value <= high)


def interpolate(xs: list[float], ys: list[float], x: float) -> float:
    i = min(max(bisect.bisect(xs, x), 1), len(xs) - 1)
    return ys[i - 1] + (ys[i] - ys[i - 1]) * (x - xs[i - 1]) / (xs[i] - xs[i - 1])


def cylinder_2d_steady(runner: Runner) -> list[Finding]:
    run = runner.example("cylinder_2d_steady")
    front, back = (probe["pressure"] for probe in run.flow["probes"])
    return [
        near(run, "Cd", run.flow["drag_coefficient"], published("2D-1", "cd"), 1),
        near(run, "Δp (Pa)", front - back, published("2D-1", "dp"), 2),
    ]


def cylinder_2d_shedding(runner: Runner) -> list[Finding]:
    run = runner.example("cylinder_2d_shedding")
    peak = run.flow["bodies"]["cylinder"]["peak_drag_coefficient"]
    return [
        in_interval(run, "St", run.flow["strouhal"], "2D-2", "st"),
        near(run, "peak Cd", peak, published("2D-2", "cd_max"), 1.5),
    ]


def cylinder_3d(run: Run) -> list[Finding]:
    return [in_interval(run, "Cd", run.flow["drag_coefficient"], "3D-1Z", "cd")]


def cavity(runner: Runner) -> list[Finding]:
    run = runner.example("cavity")
    gaps = []
    for component, line, along, column in (
        ("u", "vertical", "y", "velocity_x"),
        ("v", "horizontal", "x", "velocity_y"),
    ):
        xs, ys = run.columns(f"lines/{line}.csv", along, column)
        for point in reference("cavity_botella_peyret1998.csv", component=component):
            gaps.append(abs(interpolate(xs, ys, float(point["position"])) - float(point["value"])))
    return [under(run, f"largest gap in u or v, of {len(gaps)}", max(gaps), "Botella & Peyret", 0.006)]


def backward_step(runner: Runner) -> list[Finding]:
    run = runner.example("backward_step")
    xs, us = run.columns("lines/floor.csv", "x", "velocity_x")
    last = max(i for i, u in enumerate(us) if u < 0)
    wanted = reference("backward_step_gartling1990.csv", quantity="lower_reattachment")[0]["x_over_channel_height"]
    found = interpolate(us[last : last + 2], xs[last : last + 2], 0)
    return [near(run, "reattachment (m)", found, float(wanted), 3)]


def sphere(run: Run) -> list[Finding]:
    wanted = float(reference("sphere_unconfined.csv", re="100", kind="fit to experiments")[0]["cd"])
    geometry = run.summary["geometry"]
    blockage = run.flow["reference_area"] / (geometry["cells"][1] * geometry["cells"][2] * geometry["cell_size"] ** 2)
    finding = near(run, f"Cd, at {100 * blockage:.2f}% blockage", run.flow["drag_coefficient"], wanted, 5)
    finding.within = finding.within and blockage <= 0.01
    return [finding]


def taylor_green(runner: Runner) -> list[Finding]:
    run = runner.example("taylor_green")
    times, energies = run.columns("energy.csv", "time", "kinetic_energy")
    peak, when = max(
        ((energies[i - 1] - energies[i + 1]) / (times[i + 1] - times[i - 1]), times[i])
        for i in range(1, len(times) - 1)
    )
    wanted = reference("taylor_green_re1600_peak.csv")[0]
    return [near(run, f"peak of −dE/dt, at t = {when:.1f}", peak, float(wanted["dissipation"]), 5)]


def pipe(runner: Runner) -> list[Finding]:
    run = runner.example("pipe")
    viscosity, length, flow_rate, diameter = 1e-3, 0.04, 4e-6 / 60, 0.004
    return [
        near(
            run, "Δp (Pa)", run.flow["pressure_drop"], 128 * viscosity * length * flow_rate / (math.pi * diameter**4), 2
        )
    ]


def couette(runner: Runner) -> list[Finding]:
    run = runner.example("couette")
    viscosity, spin, inner, outer = 0.05, 2 * math.pi, 0.01, 0.02
    torque = 4 * math.pi * viscosity * spin * inner**2 * outer**2 / (outer**2 - inner**2)
    return [near(run, "torque (N m/m)", -run.flow["bodies"]["rotor"]["torque"], torque, 2)]


def vtk_reader(runner: Runner) -> list[Finding]:
    """A flow that no mirror or exchange of axes leaves alike is read back by VTK, at the points where VTK puts it."""
    try:
        from vtkmodules.vtkIOXML import vtkXMLImageDataReader
    except ImportError as error:
        raise Unavailable("the Python package vtk is not installed") from error
    run = runner.command("run", ROOT / "validation/lopsided.toml")
    reader = vtkXMLImageDataReader()
    reader.SetFileName(str(run.folder / "fields.vti"))
    reader.Update()
    image = reader.GetOutput()
    pressure, velocity = (image.GetPointData().GetArray(name) for name in ("pressure", "velocity"))
    gaps = []
    for i in range(image.GetNumberOfPoints()):
        x, y, z = image.GetPoint(i)
        if 10.5 < x < 13.5 and 20.5 < y < 22.5 and 30.5 < z < 31.5:  # the walls have touched the outer cells
            gaps.append(math.dist(velocity.GetTuple3(i), (z - 30, 2 * (x - 10), 3 * (y - 20))))
            gaps.append(abs(pressure.GetTuple1(i) / (1000 * (x - 10) + 300 * (y - 20) + 100 * (z - 30)) - 1))
    return [under(run, "largest gap in velocity (m/s) or relative pressure", max(gaps), "its formulas", 0.01)]


Check = Callable[[Runner], list[Finding]]

FLOWS: dict[str, Check] = {
    "cylinder_2d_steady": cylinder_2d_steady,
    "cylinder_2d_shedding": cylinder_2d_shedding,
    "cylinder_3d": lambda runner: cylinder_3d(runner.example("cylinder_3d")),
    "cylinder_3d_stl": lambda runner: cylinder_3d(runner.example("cylinder_3d_stl")),
    "cavity": cavity,
    "backward_step": backward_step,
    "sphere": lambda runner: sphere(runner.example("sphere")),
    "taylor_green": taylor_green,
    "pipe": pipe,
    "couette": couette,
}


def half(runner: Runner) -> list[Finding]:
    """In half precision a flow either meets the same bounds, or warns that it needs more."""
    findings = []
    for name, check in FLOWS.items():
        for finding in check(Runner(runner.program, runner.folder / name, ("--precision", "half"))):
            finding.quantity = f"`{name}`: {finding.quantity}"
            finding.warned = any("half precision" in text for text in finding.run.summary["warnings"])
            findings.append(finding)
    return findings


CHECKS: dict[str, Check] = {
    **FLOWS,
    "cylinder_3d_openlb": lambda runner: cylinder_3d(
        runner.example("cylinder_3d_stl", outside_input("stl/cylinder3d.stl"))
    ),
    "sphere_trimesh": lambda runner: sphere(
        runner.command("tunnel", outside_input("stl/unit_sphere.STL"), "--reynolds", "100")
    ),
    "half": half,
    "vtk_reader": vtk_reader,
    "reaction": particle_checks.reaction,
    "binding": particle_checks.binding,
    "dispersion": particle_checks.dispersion,
    "capture": particle_checks.capture,
    "engulfment": mixer_checks.engulfment,
    "serpentine": mixer_checks.serpentine,
    "scan_tortuosity": scan_checks.tortuosity,
    "scan_permeability": scan_checks.permeability,
    "mt607_table": stream_checks.table,
    "dieharder_philox": lambda runner: stream_checks.dieharder(runner, "philox"),
    "dieharder_mt607": lambda runner: stream_checks.dieharder(runner, "mt607"),
}
