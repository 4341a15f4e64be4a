"""`tailrace species` on a partitioned mesh, against one rank."""

import re
import shutil
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from launching import SOURCE, errors, figures

NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?(?![\w.])")


def append(path, text):
    """A later entry replaces an earlier one."""
    with Path(path).open("a") as file:
        file.write(f"\n{text}\n")


def unpack(name):
    subprocess.run(["tar", "-xzf", SOURCE / "tests" / "species" / "cases" / f"{name}.tar.gz"], check=True)
    append(f"{name}/system/controlDict", "writeFormat ascii; writePrecision 17; writeCompression off;")
    return Path(name)


def write_object(path, kind, text):
    path.write_text(f"FoamFile {{ version 2.0; format ascii; class {kind}; object {path.name}; }}\n{text}\n")


def listed(items):
    return f"{len(items)} ({' '.join(map(str, items))})"


def sector(around, across):
    """A skewed sixth of a ring, with rotational cyclic ends, through which a swirl runs. `around` varies slowest."""
    case = unpack("scalar_rotational")
    folder = case / "constant" / "polyMesh"
    point = np.arange((around + 1) * (across + 1) * 2).reshape(around + 1, across + 1, 2)
    cell = np.arange(around * across).reshape(around, across)
    i, j, z = np.indices(point.shape).reshape(3, -1)
    radius, angle = 1 + j / across, np.pi / 3 * i / around + 0.2 * j / across
    points = zip(radius * np.cos(angle), radius * np.sin(angle), 0.1 * z, strict=True)

    def spoke(i, j):
        return [point[i, j, 0], point[i, j, 1], point[i, j + 1, 1], point[i, j + 1, 0]]

    def arc(i, j):
        return [point[i, j, 0], point[i + 1, j, 0], point[i + 1, j, 1], point[i, j, 1]]

    def lid(i, j, z):
        return [point[i, j, z], point[i, j + 1, z], point[i + 1, j + 1, z], point[i + 1, j, z]][:: 2 * z - 1]

    inner = [(spoke(i + 1, j), cell[i, j], cell[i + 1, j]) for i, j in np.ndindex(around - 1, across)]
    inner += [(arc(i, j + 1), cell[i, j], cell[i, j + 1]) for i, j in np.ndindex(around, across - 1)]
    turned = "type cyclic; transform rotational; rotationAxis (0 0 1); rotationCentre (0 0 0); neighbourPatch"
    patches = {
        "start": (f"{turned} end", [(spoke(0, j)[::-1], cell[0, j]) for j in range(across)]),
        "end": (f"{turned} start", [(spoke(around, j), cell[-1, j]) for j in range(across)]),
        "hub": ("type patch", [(arc(i, 0)[::-1], cell[i, 0]) for i in range(around)]),
        "rim": ("type patch", [(arc(i, across), cell[i, -1]) for i in range(around)]),
        "lids": ("type empty", [(lid(i, j, z), cell[i, j]) for i, j, z in np.ndindex(around, across, 2)]),
    }
    faces, boundary = list(inner), []
    for name, (kind, own) in patches.items():
        boundary.append(f"{name} {{ {kind}; nFaces {len(own)}; startFace {len(faces)}; }}")
        faces += own
    write_object(folder / "points", "vectorField", listed([f"({x} {y} {z})" for x, y, z in points]))
    write_object(folder / "faces", "faceList", listed([listed(face[0]) for face in faces]))
    write_object(folder / "owner", "labelList", listed([face[1] for face in faces]))
    write_object(folder / "neighbour", "labelList", listed([face[2] for face in inner]))
    write_object(folder / "boundary", "polyBoundaryMesh", listed(boundary))

    def write_field(name, kind, dimensions, values, hub):
        sides = f'"start|end" {{ type cyclic; }} hub {{ type {hub}; }} rim {{ type zeroGradient; }}'
        text = f"internalField nonuniform List<{kind}> {listed(values)}; boundaryField {{ {sides} }}"
        write_object(case / "0" / name, f"vol{kind.title()}Field", f"dimensions [{dimensions} 0 0 0]; {text}")

    middles = np.pi / 3 * (cell.ravel() // across + 0.5) / around
    write_field("U", "vector", "0 1 -1 0", [f"({-np.sin(a)} {np.cos(a)} 0)" for a in middles], "zeroGradient")
    write_field("T", "scalar", "0 0 0 1", np.random.default_rng(1).random(cell.size), "fixedValue; value uniform 1")
    return case


@pytest.fixture
def transport(solve):
    """transport(ranks, case, words...) runs a copy of the case, and returns that copy and the run."""

    def run(ranks, case, *words, status=0):
        copy = shutil.copytree(case, Path(f"copy{ranks}") / case.name)
        return copy, solve(ranks, "species", copy, *words, status=status)

    return run


def assert_same_files(folder, wanted):
    """Word for word, and each number to 1e-9 of the largest in its file that is not a whole one."""
    names = sorted(path.relative_to(wanted) for path in wanted.rglob("*") if path.is_file())
    assert names
    assert names == sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    for name in names:
        texts = [re.sub("location.*", "", (each / name).read_text()) for each in (folder, wanted)]
        assert NUMBER.sub("", texts[0]) == NUMBER.sub("", texts[1]), name
        found, expected = (np.array(NUMBER.findall(text), float) for text in texts)
        scale = np.abs(expected[expected != np.round(expected)]).max(initial=0)
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9 * scale, err_msg=str(name))


def assert_same_summary(run, wanted):
    found, expected = figures(run.summary), figures(wanted.summary)
    assert found.keys() == expected.keys()
    for key, value in expected.items():
        if not re.search("residual|iterations", key):
            assert found[key] == (pytest.approx(value, rel=1e-9) if isinstance(value, float) else value), key


def time_folders(case):
    return sorted((path for path in case.iterdir() if NUMBER.fullmatch(path.name)), key=lambda path: float(path.name))


def assert_agree(transport, case, counts):
    """Returns the runs, with that of one rank first."""
    alone, wanted = transport(1, case, "--terms")
    written = time_folders(alone)[len(time_folders(case)) :]
    assert written
    runs = [wanted]
    for ranks in counts:
        copy, run = transport(ranks, case, "--terms")
        assert [path.name for path in time_folders(copy)] == [path.name for path in time_folders(alone)]
        for folder in written:
            assert_same_files(copy / folder.name, folder)
        assert_same_summary(run, wanted)
        runs.append(run)
    return runs


@pytest.mark.parametrize("name", ["a_species2d", "species_rotational", "scalar_steadyControl"])
def test_any_number_of_ranks_agrees(transport, several, name):
    assert_agree(transport, unpack(name), several)


SCHEMES = [
    "e_binary",
    "scalar_backwardRestart",
    "scalar_limited01",
    "scalar_linear",
    "scalar_relaxLinear",
    "scalar_rotationalLimited",
    "scalar_thinCyclic",
    "scalar_wedge",
    "species_limited01",
    "species_many",
    "species_symmetry",
    "species_vanLeer",
    "species_wedge",
]


@pytest.mark.parametrize("name", SCHEMES)
def test_every_scheme_and_patch_agrees(transport, several, name):
    assert_agree(transport, unpack(name), [several[SCHEMES.index(name) % len(several)]])


def test_reactions_agree(transport, several):
    case = unpack("species_rotational")
    reaction = 'reactions { r { type irreversibleArrhenius; reaction "O2 = 16H2"; A 30; beta 0; Ta 0; } }'
    append(case / "constant" / "speciesProperties", f"molWeight {{ H2 2; O2 32; N2 28; }} {reaction}")
    assert_agree(transport, case, several[-1:])


# So few cells are shared out in their order. That parts the cyclic ends, and leaves some ranks without a cell.
@pytest.mark.parametrize("cells", [(5, 3), (2, 1), (1, 1)])
def test_a_turned_cyclic_may_be_cut_and_a_rank_idle(transport, several, cells):
    assert_agree(transport, sector(*cells), several[-1:])


def test_the_solver_needs_hardly_more_iterations(transport, several):
    def iterations(run):
        return sum(value for key, value in figures(run.summary).items() if key.endswith("iterations"))

    alone, *others = assert_agree(transport, sector(60, 50), several)
    assert 0 < max(map(iterations, others)) <= 1.3 * iterations(alone)


def test_a_run_goes_on_with_another_number_of_ranks(transport, solve, several):
    case = unpack("species_backward")
    append(case / "system" / "controlDict", "writeInterval 3;")
    alone, _ = transport(1, case)
    append(case / "system" / "controlDict", "endTime 0.12;")
    copy, _ = transport(several[-1], case)
    append(copy / "system" / "controlDict", "endTime 0.24;")
    solve(several[0], "species", copy, "--resume", out="resumed")
    assert_same_files(copy / "0.24", alone / "0.24")


def read_cells(path):
    """For each cell of a .vtu: the mean of its points, and its values."""
    heading, data = path.read_bytes().split(b'<AppendedData encoding="raw">\n_', 1)
    root, arrays = ET.fromstring(heading + b"</VTKFile>"), {}
    for array in root.iter("DataArray"):
        at = int(array.get("offset")) + 8
        size = int.from_bytes(data[at - 8 : at], "little")
        arrays[array.get("Name")] = np.frombuffer(data[at : at + size], array.get("type").lower())
    corners = np.split(arrays["points"].reshape(-1, 3)[arrays["connectivity"]], arrays["offsets"][:-1])
    values = [arrays[array.get("Name")] for array in root.find(".//CellData")]
    return np.column_stack([[each.mean(axis=0) for each in corners], *values])


def test_each_rank_writes_its_piece(transport, several):
    case, ranks = unpack("species_rotational"), several[-1]
    whole = read_cells(transport(1, case, "--vtu")[1].folder / "fields" / "00000.vtu")
    folder = transport(ranks, case, "--vtu")[1].folder
    index = folder / ET.parse(folder / "fields.pvd").find(".//DataSet").get("file")
    assert index.suffix == ".pvtu"
    assert [array.get("Name") for array in ET.parse(index).find(".//PCellData")] == ["H2", "O2", "N2"]
    pieces = [read_cells(index.parent / piece.get("Source")) for piece in ET.parse(index).iter("Piece")]
    assert len(pieces) == ranks
    assert max(map(len, pieces)) <= 1.2 * len(whole) / ranks
    joined = np.concatenate(pieces)
    np.testing.assert_allclose(joined[joined[:, 3].argsort()], whole[whole[:, 3].argsort()], atol=1e-10)
    assert (folder / "species_2.png").read_bytes() == Path("on1/species_2.png").read_bytes()


def test_a_dry_run_draws_the_same_and_leaves_the_case(transport, several):
    case = unpack("species_wedge")
    _, alone = transport(1, case, "--dry-run")
    copy, run = transport(several[-1], case, "--dry-run")
    assert (run.folder / "geometry.png").read_bytes() == (alone.folder / "geometry.png").read_bytes()
    assert [path.name for path in time_folders(copy)] == ["0"]


def test_all_ranks_write_at_the_same_readings_of_the_clock(transport, several):
    case = unpack("scalar_linear")
    append(case / "system" / "controlDict", "writeControl clockTime; writeInterval 0.005; deltaT 0.001; purgeWrite 2;")
    copy, _ = transport(several[-1], case)
    assert len(time_folders(copy)) > 1


@pytest.mark.parametrize(
    ("file", "text", "status", "message"),
    [
        ("0/rhoD_O2", "internalField uniform -1;", 2, "cell 0 holds -1"),
        ("0/H2", "internalField uniform 1e308;", 3, "diverged"),
        ("0.24/H2", "", 2, "this time folder exists already"),
    ],
)
def test_a_fault_ends_all_ranks_with_one_message(transport, several, file, text, status, message):
    case = unpack("species_rotational")
    (case / file).parent.mkdir(exist_ok=True)
    append(case / file, text)
    _, run = transport(several[-1], case, status=status)
    assert [message in line for line in errors(run.output)] == [True]
