#!/usr/bin/env python3
"""Make the reference cases cases/scalar_*.tar.gz and cases/species_*.tar.gz with OpenFOAM v2412.

Each archive unpacks to an ordinary OpenFOAM case plus expected/:

    times     the time folders that the run left, without those it began with, one a line
    final/    the transported fields in the last of them, and rho if it changes
    step1/    multi-species cases only: the species after one step, and that step's terms and matrix

checkMesh and scalarTransportFoam must be on PATH.
"""

import argparse
import gzip
import io
import itertools
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import cos, hypot, pi, radians, sin
from pathlib import Path
from typing import Any, NamedTuple

Vector = tuple[float, ...]
Map = Callable[[float, float, float], Vector]
Entries = Mapping[str, object]

SIDES = ("left", "right", "bottom", "top", "back", "front")
CONSTRAINTS = ("cyclic", "empty", "symmetry", "symmetryPlane", "wedge")
AXIS = (0.25, -0.125)  # where the sector's axis, parallel to z, meets z = 0


@dataclass(frozen=True)
class Block:
    """A block of hexahedra: the image of the unit cube (a, b, c) under `shape`."""

    cells: tuple[int, int, int]
    shape: Map
    types: str  # the patch type of each of SIDES
    digits: int = 6  # decimals in the points; planes at an angle need more to stay planes
    transform: Entries = field(default_factory=dict)  # further entries of the cyclic patches


@dataclass(frozen=True)
class Case:
    block: Block
    flow: Map
    conditions: Mapping[str, str]  # per transported field, its condition on each side that is not a constraint
    div: str
    laplacian: str = "corrected"
    ddt: str = "Euler"
    flow_conditions: str | None = None  # the same for U, by default fixedValue; "phi" writes the flux instead
    diffusivity: float = 0.02
    span: tuple[float, float] = (0.1, 0.9)  # bounds of T, or of the first species' share
    step: float = 0.04
    steps: int = 6
    restart: int = 0  # steps that OpenFOAM takes beforehand to write the starting folder
    control: Entries = field(default_factory=dict)  # these three add to controlDict, fvSolution, speciesProperties
    solution: Entries = field(default_factory=dict)
    properties: Entries = field(default_factory=dict)


def grade(t: float, strength: float) -> float:
    return t + strength * t * (t - 1)


def sheet(a: float, b: float, c: float) -> Vector:
    """Graded, sheared and bent in x and y; periodic in b and c."""
    x = 1.5 * grade(a, 0.4) + 0.15 * sin(2 * pi * b + 0.4) * (0.3 + 0.4 * a) + 0.25 * b
    return x, grade(b, -0.3) + 0.1 * sin(4 * a) + 0.15 * a, 0.25 * c


def box(a: float, b: float, c: float) -> Vector:
    """The sheet with its layers sheared and its top warped; flat at c = 0."""
    x, y, _ = sheet(a, b, c)
    return x + 0.2 * c, y + 0.12 * c * sin(3 * a), 0.7 * grade(c, 0.3) * (1 + 0.2 * sin(3 * a + 2 * b))


def slab(a: float, b: float, c: float) -> Vector:
    """Periodic in b and c, with oblique periods. Without the warp the non-orthogonal correction would cancel."""
    y = 0.5 * grade(b, 0.4 * cos(7 * a)) + 0.1 * sin(5 * a) + 0.08 * c
    return 3 * grade(a, 0.4) + 0.1 * grade(b, sin(6 * a)) + 0.05 * c, y, 0.25 * c + 0.1 * a


def wedge(a: float, b: float, c: float) -> Vector:
    """Five degrees about the x axis, on which b = 0 collapses; flat at a = 0."""
    r, angle = grade(b, 0.3) * (0.8 + 0.2 * sin(3 * a)), radians(5) * (c - 0.5)
    return 1.2 * grade(a, 0.4) * (1 + 0.25 * sin(2.5 * b)), r * cos(angle), r * sin(angle)


def sector(a: float, b: float, c: float) -> Vector:
    """A twisted sixth of an annulus about AXIS; periodic in b."""
    r = 0.5 + 0.8 * grade(a, 0.3) + 0.08 * c + 0.03 * sin(2 * pi * b)
    angle = pi / 3 * grade(b, 0.3) + 0.25 * a + 0.15 * c
    return AXIS[0] + r * cos(angle), AXIS[1] + r * sin(angle), 0.6 * grade(c, -0.3) + 0.1 * a


def stream(x: float, y: float, z: float) -> Vector:
    """Left to right and upwards; not divergence-free."""
    return 1 + 0.3 * sin(3 * y + x), 0.35 + 0.25 * cos(2 * x + y), 0


def oblique(x: float, y: float, z: float) -> Vector:
    return *stream(x, y, z)[:2], 0.3 * cos(1.5 * x + z)


def eddy(x: float, y: float, z: float) -> Vector:
    """Reversed in the lower part, so that both ends have inflow and outflow."""
    return 2 * (y - 0.5) + 0.2 * sin(2 * x), 0.3 * cos(2.5 * x + 0.5), 0


def layered(x: float, y: float, z: float) -> Vector:
    """Forwards at the top and reversed at the bottom, with a layer at rest in between."""
    return (0, 0, 0) if 0.48 < y < 0.72 else eddy(x, y, z)


def impinging(x: float, y: float, z: float) -> Vector:
    """Towards x = 0 and outwards, swirling about the x axis."""
    swirl = 1.5 + 0.5 * x
    return -x * (1 + 0.2 * hypot(y, z)), 0.6 * y - swirl * z, 0.6 * z + swirl * y


def swirling(x: float, y: float, z: float) -> Vector:
    """Outwards and upwards, swirling about AXIS one way near the hub and the other way further out."""
    x, y = x - AXIS[0], y - AXIS[1]
    r = hypot(x, y)
    source, swirl = 0.3 / r**2, 3 * (1.1 - r) + 0.4 * z
    return source * x - swirl * y, source * y + swirl * x, 0.2 + 0.1 * r


SHEET = Block((9, 7, 1), sheet, "patch patch wall patch empty empty")
BOX = Block((5, 4, 3), box, "patch patch wall patch patch patch")
WEDGE = Block((8, 7, 1), wedge, "symmetryPlane patch empty patch wedge wedge", 15)
ROTATION = {"transform": "rotational", "rotationAxis": (0, 0, 1), "rotationCentre": (*AXIS, 0)}
SECTOR = Block((4, 6, 3), sector, "patch patch cyclic cyclic patch patch", 15, ROTATION)
OPEN = "fixedValue zeroGradient fixedGradient zeroGradient"
RELAXED = "relaxationFactors"

# fmt: off
ROTATIONAL = Case(SECTOR, swirling, {"T": "fixedValue zeroGradient fixedValue fixedGradient"}, "linearUpwind grad(T)")
CASES = {
    "scalar_linear": Case(
        BOX, oblique, {"T": "fixedValue inletOutlet+value mixed+value fixedGradient+value inletOutlet+value mixed"},
        "linear", "limited 0.5", diffusivity=0.1),
    "scalar_vanLeer": Case(
        SHEET, eddy, {"T": "fixedValue inletOutlet zeroGradient fixedGradient"}, "vanLeer", "limited corrected 0.33",
        flow_conditions="fixedValue zeroGradient slip fixedValue",
        solution={"SIMPLE": {"nNonOrthogonalCorrectors": 2}}),
    "scalar_limited01": Case(SHEET, eddy, {"T": OPEN}, "limitedLinear01 0.5", "orthogonal", span=(-0.5, 1.5)),
    "scalar_backward": Case(
        SHEET, stream, {"T": OPEN}, "linearUpwind grad(T)", ddt="backward", steps=9,
        control={"writeControl": "runTime", "writeInterval": 0.12}),
    "scalar_backwardRestart": Case(
        SHEET, eddy, {"T": "fixedValue inletOutlet mixed fixedGradient"}, "linearUpwind grad(T)", ddt="backward",
        restart=5, steps=7, control={"startFrom": "latestTime", "writeInterval": 3}),
    "scalar_steady": Case(
        SHEET, stream, {"T": OPEN}, "bounded Gauss linearUpwind grad(T)", ddt="steadyState", step=1, steps=10,
        control={"writeInterval": 5}, solution={RELAXED: {"equations": {"T": 0.7}}}),
    "scalar_steadyControl": Case(
        SHEET, stream, {"T": "fixedValue zeroGradient fixedValue zeroGradient"}, "bounded Gauss upwind",
        ddt="steadyState", step=1, steps=100, control={"writeInterval": 3},
        solution={"SIMPLE": {"residualControl": {"T": 1e-3}}, RELAXED: {"equations": {"T": 0.9}}}),
    "scalar_relaxLinear": Case(
        replace(SHEET, types="patch patch cyclic cyclic empty empty"), eddy, {"T": "zeroGradient fixedValue"}, "linear",
        diffusivity=0.004, step=0.5, steps=4, solution={RELAXED: {"equations": {'".*"': 1}}}),
    "scalar_wedge": Case(
        WEDGE, impinging, {"T": "fixedValue fixedGradient"}, "linearUpwind grad(T)",
        flow_conditions="fixedValue zeroGradient"),
    "scalar_rotational": ROTATIONAL,
    "scalar_rotationalLimited": replace(ROTATIONAL, div="limitedLinear 1"),
    "scalar_thinCyclic": Case(
        Block((20, 2, 1), slab, "patch patch cyclic cyclic cyclic cyclic", 15), oblique,
        {"T": "fixedValue zeroGradient"}, "linearUpwind grad(T)"),
    "scalar_times": Case(
        SHEET, stream, {"T": OPEN}, "upwind", "uncorrected", step=0.0123, steps=10,
        control={"timeFormat": "fixed", "timePrecision": 1, "writeControl": "adjustableRunTime", "writeInterval": 0.028,
                 "purgeWrite": 2, "writeFormat": "binary"}),
    "species_wedge": Case(
        WEDGE, impinging,
        {"H2": "fixedValue zeroGradient", "O2": "fixedValue fixedGradient", "H2O": "fixedValue fixedValue",
         "N2": "fixedValue zeroGradient"}, "upwind"),
    "species_symmetry": Case(
        replace(BOX, types="patch patch wall patch symmetryPlane symmetry"), oblique,
        {"H2": "fixedValue zeroGradient mixed+value zeroGradient", "N2": "fixedValue zeroGradient mixed fixedGradient",
         "O2": "fixedValue zeroGradient zeroGradient fixedGradient", "H2O": OPEN},
        "upwind", "limited 0.5", flow_conditions="phi"),
    "species_rotational": Case(
        SECTOR, swirling, dict.fromkeys(("H2", "O2", "N2"), "fixedValue zeroGradient fixedValue zeroGradient"),
        "limitedLinear 1"),
    "species_limited01": Case(
        SHEET, layered, dict.fromkeys(("H2", "O2", "N2", "H2O"), "fixedValue inletOutlet zeroGradient zeroGradient"),
        "limitedLinear01 1", flow_conditions="phi", span=(-0.25, 0.9)),
    "species_vanLeer": Case(SHEET, eddy, dict.fromkeys(("N2", "H2"), OPEN), "vanLeer"),
    "species_backward": Case(
        SHEET, stream, dict.fromkeys(("H2", "O2", "N2"), OPEN), "upwind", ddt="backward", flow_conditions="phi",
        properties={"solveContinuity": "true"}),
    "species_many": Case(
        replace(SHEET, cells=(8, 5, 1)), stream,
        dict.fromkeys(("H2", "H", "O", "O2", "OH", "H2O", "N2", "HO2", "H2O2", "CO", "CO2"), OPEN),
        "upwind", "uncorrected", steps=4),
}
# fmt: on


class Site(NamedTuple):
    """The mean of the vertices of a cell or face, in the unit cube and in space, and a face's area vector."""

    unit: Vector
    position: Vector
    area: Vector = ()


class Mesh(NamedTuple):
    cells: list[Site]
    faces: list[Site]  # the internal ones
    patches: dict[str, tuple[str, list[Site]]]


def text(value: object) -> str:
    if isinstance(value, tuple):
        return f"({' '.join(map(text, value))})"
    return f"{value + 0.0:.6g}" if isinstance(value, float) else str(value)


def listing(items: Sequence[object]) -> str:
    return f"{len(items)}\n(\n" + "".join(f"{text(item)}\n" for item in items) + ")"


def nonuniform(values: Sequence[object]) -> str:
    return f"nonuniform List<{'vector' if isinstance(values[0], tuple) else 'scalar'}> {listing(values)}"


def dictionary(entries: Entries, indent: str = "") -> str:
    return "".join(
        f"{indent}{key}\n{indent}{{\n{dictionary(value, indent + '    ')}{indent}}}\n"
        if isinstance(value, Mapping)
        else f"{indent}{key} {text(value)};\n"
        for key, value in entries.items()
    )


def write(path: Path, body: Entries | str, kind: str = "dictionary") -> None:
    header = dictionary({"FoamFile": {"version": "2.0", "format": "ascii", "class": kind, "object": path.name}})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(header + "\n" + (body + "\n" if isinstance(body, str) else dictionary(body)))


def mean(vectors: Iterable[Vector]) -> Vector:
    return tuple(sum(column) / len(column) for column in zip(*vectors, strict=True))


def write_mesh(folder: Path, block: Block) -> Mesh:
    """Write a polyMesh. Coincident points are merged, and faces left without area dropped."""
    Index = tuple[int, ...]

    def shifted(index: Index, *axes: int) -> Index:
        return tuple(i + (axis in axes) for axis, i in enumerate(index))

    def grid(extra: int) -> list[Index]:
        return [index[::-1] for index in itertools.product(*(range(n + extra) for n in block.cells[::-1]))]

    def site(corners: list[Index]) -> Site:
        return Site(mean(unit[i] for i in corners), mean(point[i] for i in corners))

    def add_face(cell: Index, axis: int, high: bool, sites: list[Site]) -> None:
        base, u, v = shifted(cell, axis) if high else cell, (axis + 1) % 3, (axis + 2) % 3
        u, v = (u, v) if high else (v, u)
        corners = [base, shifted(base, u), shifted(base, u, v), shifted(base, v)]
        vertices = tuple(dict.fromkeys(label[point[i]] for i in corners))
        if len(vertices) > 2:
            p, q = ([point[corners[k + 2]][d] - point[corners[k]][d] for d in range(3)] for k in (0, 1))
            area = tuple((p[d - 2] * q[d - 1] - p[d - 1] * q[d - 2]) / 2 for d in range(3))
            sites.append(site(corners)._replace(area=area))
            faces.append(f"{len(vertices)}{text(vertices)}")
            owner.append(cells[cell])

    unit = {index: tuple(i / n for i, n in zip(index, block.cells, strict=True)) for index in grid(1)}
    point = {index: tuple(round(x, block.digits) + 0.0 for x in block.shape(*u)) for index, u in unit.items()}
    label = {p: n for n, p in enumerate(dict.fromkeys(point.values()))}
    cells = {index: n for n, index in enumerate(grid(0))}
    offsets = [axes for count in range(4) for axes in itertools.combinations(range(3), count)]
    mesh = Mesh([site([shifted(cell, *axes) for axes in offsets]) for cell in cells], [], {})
    faces: list[str] = []
    owner: list[int] = []
    neighbour, boundary = [], {}
    for cell, axis in itertools.product(cells, range(3)):
        if shifted(cell, axis) in cells:
            add_face(cell, axis, True, mesh.faces)
            neighbour.append(cells[shifted(cell, axis)])
    for side, (name, kind) in enumerate(zip(SIDES, block.types.split(), strict=True)):
        axis, high, start = side // 2, side % 2 == 1, len(faces)
        mesh.patches[name] = kind, []
        for cell in cells:
            if cell[axis] == high * (block.cells[axis] - 1):
                add_face(cell, axis, high, mesh.patches[name][1])
        pairing = {"neighbourPatch": SIDES[side ^ 1], **block.transform} if kind == "cyclic" else {}
        boundary[name] = {"type": kind, "nFaces": len(faces) - start, "startFace": start, **pairing}
    write(folder / "points", listing([tuple(map(repr, p)) for p in label]), "vectorField")
    write(folder / "faces", listing(faces), "faceList")
    write(folder / "owner", listing(owner), "labelList")
    write(folder / "neighbour", listing(neighbour), "labelList")
    write(folder / "boundary", f"{len(boundary)}\n(\n{dictionary(boundary, '    ')})", "polyBoundaryMesh")
    return mesh


def wave(seed: int, low: float, high: float, site: Site) -> float:
    """A smooth function between `low` and `high`, periodic in b, and different for each seed."""
    a, b, c = site.unit
    s = 0.7 * sin((3 + 0.37 * (seed % 5)) * a + 0.8 * c + 1.7 * seed + 1.1) + 0.3 * sin(2 * pi * b + a + 0.9 * seed)
    return low + (high - low) * (1 + s) / 2


def write_field(path: Path, mesh: Mesh, dimensions: str, f: Callable[[Site], Any], conditions: str) -> None:
    """Sample `f`. A single condition serves all sides; TYPE+value adds a `value` that evaluation would not give."""
    names = conditions.split()
    remaining = itertools.cycle(names)
    boundary = {}
    for name, (kind, sites) in mesh.patches.items():
        kind, _, stale = (kind if kind in CONSTRAINTS else next(remaining)).partition("+")
        recipes: dict[str, dict[str, Callable[[Site], Any]]] = {
            "calculated": {"value": f},
            "fixedValue": {"value": f},
            "fixedGradient": {"gradient": lambda s: f(s) * wave(7, -0.6, 0.9, s)},
            "inletOutlet": {"inletValue": lambda s: 0.8 * f(s)},
            "mixed": {
                "refValue": lambda s: f(s) * wave(8, 0.6, 1.2, s),
                "refGradient": lambda s: f(s) * wave(9, -0.8, 0.5, s),
                "valueFraction": partial(wave, 10, 0.05, 0.95),
            },
        }
        entries = recipes.get(kind, {}) | ({"value": lambda s: 0.5 * f(s)} if stale else {})
        boundary[name] = {"type": kind} | {key: nonuniform([g(s) for s in sites]) for key, g in entries.items()}
    values = [f(s) for s in mesh.cells]
    body = {"dimensions": f"[{dimensions} 0 0 0 0]", "internalField": nonuniform(values), "boundaryField": boundary}
    write(path, body, "volVectorField" if isinstance(values[0], tuple) else "volScalarField")


def write_mass_flux(path: Path, mesh: Mesh, flow: Map) -> None:
    def flux(sites: list[Site]) -> str:
        return nonuniform([sum(u * s for u, s in zip(flow(*f.position), f.area, strict=True)) for f in sites])

    boundary = {
        name: {
            "type": kind if kind in CONSTRAINTS else "calculated",
            "value": flux(sites) if kind == "patch" else "uniform 0",
        }
        for name, (kind, sites) in mesh.patches.items()
    }
    body = {"dimensions": "[1 0 -1 0 0 0 0]", "oriented": "oriented", "internalField": flux(mesh.faces)}
    write(path, {**body, "boundaryField": boundary}, "surfaceScalarField")


def write_species(root: Path, mesh: Mesh, case: Case) -> None:
    """The mass fractions, which sum to 1 with N2 as the inert one, and the properties."""
    solved = [name for name in case.conditions if name != "N2"]

    def fraction(name: str, site: Site) -> float:
        if name == "N2":
            return 1 - sum(fraction(other, site) for other in solved)
        seed = solved.index(name)
        return round(0.8 / len(solved) * wave(seed, *(case.span if seed == 0 else (0.1, 0.9)), site), 6)

    def write_property(name: str, dimensions: str, seed: int, scale: float) -> None:
        write_field(root / "0" / name, mesh, dimensions, partial(wave, seed, 0.7 * scale, 1.3 * scale), "calculated")

    for i, (name, conditions) in enumerate(case.conditions.items()):
        write_field(root / "0" / name, mesh, "0 0 0", partial(fraction, name), conditions)
        write_property(f"rhoD_{name}", "1 -1 -1", 20 + i, case.diffusivity * 3 / (1 + i))
        write_property(f"ha_{name}", "0 2 -2", 40 + i, 1e5 * (2.5 - i))
    write_property("rho", "1 -3 0", 11, 1.1)
    write_property("alpha", "1 -1 -1", 12, case.diffusivity)
    write_property("mut", "1 -1 -1", 13, 0.3 * case.diffusivity)
    properties = {"species": tuple(case.conditions), "inertSpecie": "N2", "Sct": 0.7, "matrixSpecie": solved[0]}
    write(root / "constant/speciesProperties", {**properties, **case.properties})


def write_system(folder: Path, case: Case, application: str) -> None:
    steps = case.restart + case.steps
    control = {"application": application, "startFrom": "startTime", "startTime": 0, "stopAt": "endTime"}
    control |= {"endTime": steps * case.step, "deltaT": case.step, "writeControl": "timeStep", "writeInterval": steps}
    control |= {"writeFormat": "ascii", "writePrecision": 17, "timeFormat": "general", "timePrecision": 6}
    write(folder / "controlDict", {**control, "runTimeModifiable": "false", **case.control})
    unknown, term = ("T", "div(phi,T)") if "T" in case.conditions else ("Yi", "div(phi,Yi_h)")
    schemes = {
        "ddtSchemes": {"default": case.ddt},
        "gradSchemes": {"default": "Gauss linear"},
        "divSchemes": {"default": "none", term: case.div if "Gauss" in case.div else f"Gauss {case.div}"},
        "laplacianSchemes": {"default": f"Gauss linear {case.laplacian}"},
        "interpolationSchemes": {"default": "linear"},
        "snGradSchemes": {"default": case.laplacian},
    }
    write(folder / "fvSchemes", schemes)
    solver = {"solver": "PBiCGStab", "preconditioner": "DILU", "tolerance": 1e-14, "relTol": 0}
    simple = {"SIMPLE": {"nNonOrthogonalCorrectors": 0}} if unknown == "T" else {}
    write(folder / "fvSolution", {"solvers": {unknown: solver}, **simple, **case.solution})


def run(program: str | Path, root: Path) -> str:
    result = subprocess.run([program, "-case", root], capture_output=True, text=True)
    if result.returncode:
        raise SystemExit(f"{root.name}: {program} failed\n{result.stdout}{result.stderr}")
    return result.stdout


def time_folders(root: Path) -> list[Path]:
    return sorted((path for path in root.iterdir() if path.name[0].isdigit()), key=lambda path: float(path.name))


def make(root: Path, case: Case, oracle: Path) -> None:
    """Write the case into `root`, run a copy of it, and collect expected/."""
    scalar = "T" in case.conditions
    program, application = ("scalarTransportFoam",) * 2 if scalar else (oracle, "speciesOracle")
    mesh = write_mesh(root / "constant/polyMesh", case.block)
    if case.flow_conditions == "phi":
        write_mass_flux(root / "0/phi", mesh, case.flow)
    else:
        conditions = case.flow_conditions or "fixedValue"
        write_field(root / "0/U", mesh, "0 1 -1", lambda s: case.flow(*s.position), conditions)
    if scalar:
        write_field(root / "0/T", mesh, "0 0 0", partial(wave, 0, *case.span), case.conditions["T"])
        write(root / "constant/transportProperties", {"DT": case.diffusivity})
    else:
        write_species(root, mesh, case)
    if case.restart:
        write_system(root / "system", replace(case, steps=0, control={}), application)
        run(program, root)
    write_system(root / "system", case, application)

    work = Path(shutil.copytree(root, root.with_suffix(".run")))
    if "Mesh OK" not in (report := run("checkMesh", work)):
        raise SystemExit(f"{root.name}: bad mesh\n{report}")
    if re.search(r"No Iterations 1000\b", run(program, work)):
        raise SystemExit(f"{root.name}: a linear solve did not converge")
    written = time_folders(work)[len(time_folders(root)) :]
    (root / "expected/final").mkdir(parents=True)
    (root / "expected/times").write_text("".join(f"{path.name}\n" for path in written))
    for path in written[-1].iterdir():
        if path.name in (*case.conditions, "rho"):
            shutil.copy(path, root / "expected/final")
    if not scalar:
        shutil.copytree(written[0], root / "expected/step1", ignore=shutil.ignore_patterns("uniform"))


def pack(root: Path, archive: Path) -> None:
    """Leave out dates and owners, so that the same case gives the same bytes."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for path in sorted(filter(Path.is_file, root.rglob("*"))):
            info = tarfile.TarInfo(path.relative_to(root.parent).as_posix())
            info.size = path.stat().st_size
            tar.addfile(info, io.BytesIO(path.read_bytes()))
    archive.write_bytes(gzip.compress(buffer.getvalue(), mtime=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("oracle", type=Path, help="the multi-species reference program, speciesOracle")
    parser.add_argument("names", nargs="*", help="the cases to make (default: all)")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in CASES]:
        parser.error(f"no such case: {', '.join(unknown)}")
    folder = Path(__file__).resolve().parent / "cases"
    folder.mkdir(exist_ok=True)
    for name in args.names or CASES:
        archive = folder / f"{name}.tar.gz"
        with tempfile.TemporaryDirectory() as scratch:
            make(Path(scratch, name), CASES[name], args.oracle.resolve())
            pack(Path(scratch, name), archive)
        print(f"{archive.name}: {archive.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
