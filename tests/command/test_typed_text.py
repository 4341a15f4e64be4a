"""Case files, airfoils, OpenFOAM files and options, as editors save them and people type them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from running import PROGRAM, SOURCE, refusal, summary, tailrace
from texts import CHANNEL, DRY, titration

CASES = {
    "flow": CHANNEL,
    "poisson": '[poisson]\nshape = [6, 4]\nspacing = "2.5 µm"\nsource = 0.5\nboundary.all = "fixed:-1.5"\n',
    "pores": '[pores]\nscans = "slit.npy"\nvoxel = "2.5 µm"\npore = 1\naxes = "x"\nmeasure = "tortuosity"\n',
    "mixer": """[mixer]
file = "slit.npy"
pixel = "2.5 µm"
depth = "2 µm"
inlet = "left1:0.001 µl/min:dye=1"
particles = 0
""",
}

SAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 with CRLF": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "big-endian UTF-16": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CR, tabs and blank lines": lambda text: ("\n" + text).replace(" ", "\t").replace("\n", " \r\r").encode(),
}


def as_run(content):
    """The case with all its values in SI units, as the run writes it."""
    Path("case.toml").write_bytes(content)
    tailrace("run", "case.toml", "--device", "cpu", "--threads", 1, "--out", "out", "--overwrite")
    return Path("out/case.toml").read_text().replace("\\u0009", " ")


@pytest.mark.parametrize("kind", CASES)
def test_a_case_is_the_same_however_it_is_saved(kind):
    np.save("slit.npy", np.pad(np.ones((6, 16), np.uint8), ((2, 2), (0, 0))))
    clean = as_run(CASES[kind].encode())
    assert "2.5e-06" in clean
    for name, save in SAVED.items():
        assert as_run(save(CASES[kind])) == clean, name


def test_typographic_signs_in_a_value_are_understood():
    pasted = CHANNEL.replace("2.5 µm", "2.5\u202fμm").replace("1e-6 m^2/s", "1e\u22126\u00a0m²/s")
    assert as_run(pasted.replace("y*(2e-5 - y)", "y\u00d7(2e-5 \u2013 y)").encode()) == as_run(CHANNEL.encode())


def test_a_case_can_come_through_a_pipe():
    words = [PROGRAM, "run", "/dev/stdin", "--device", "cpu", "--threads", "1", "--out", "out"]
    subprocess.run(words, input=CHANNEL.encode(), capture_output=True, check=True)
    assert "cell = 2.5e-06" in Path("out/case.toml").read_text()


@pytest.mark.parametrize(
    ("clean", "typed", "line", "cause"),
    [
        ('"2.5 µm"', "\u201c2.5 µm\u201d", 3, "curly quote"),
        ("cell =", "cell\u00a0=", 3, "no-break space"),
        ("[fluid]", "[\u201cfluid\u201d]", 4, "curly quote"),
        ("[geometry]", "Channel, second try\n[geometry]", 1, "put # before a title"),
        ("steps = 2", "steps = 2;", 11, "semicolon"),
        ("[geometry]", '[geometry]\nfile = "C:\\data\\chip.png"', 2, "write a path with /"),
        ("2.5 µm", "2,5 µm", 3, "decimal comma"),
        ('"2.5 µm"', "0,0000025", 3, "decimals take a point"),
        ('["40 µm", "20 µm"]', "[2,5, 1]", 2, "decimal comma"),
        ('["40 µm", "20 µm"]', "[2,5,1,5]", 2, "a point before any decimals"),
        ("1e7*y", "min(0,5*y, 1)*y", 8, "decimal comma"),
        ("1e7*y", "sin(0,5)*y", 8, "decimal comma"),
        ("1000 kg", "10³ kg", 5, "as in 1.5e-3"),
        ("1000 kg", "1 000 kg", 5, "thousands"),
    ],
)
def test_what_a_case_cannot_hold_is_named(clean, typed, line, cause):
    Path("case.toml").write_text(CHANNEL.replace(clean, typed))
    message = refusal("run", "case.toml")
    assert f"case.toml:{line}: " in message
    assert cause in message


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_an_unmarked_encoding_is_named(encoding):
    Path("case.toml").write_text(CHANNEL, encoding=encoding)
    assert "as UTF-8" in refusal("run", "case.toml")


def test_the_one_comma_of_a_call_parts_its_arguments():
    assert "cell = 2.5e-06" in as_run(CHANNEL.replace("2.5 µm", "max(0,25e-7)").encode())


def test_a_generated_case_is_cited_by_its_keys():
    solid = '[[geometry.solid]]\nshape = "sphere"\ncenter = [0, "1 s"]\nradius = 1e-5\n'
    Path("case.toml").write_text("# Generated: places are keys.\n" + CHANNEL + solid)
    assert refusal("run", "case.toml").startswith('tailrace: geometry.solid[0].center[1]: "1 s" has the wrong')


def test_nan_is_no_file_in_the_folder_of_a_case():
    Path("cases").mkdir()
    Path("cases/case.toml").write_text(CASES["poisson"] + 'fixed = "nan"\n')
    assert summary("run", "cases/case.toml")["status"] == "ok"


POISSON = ["poisson", "--shape", "6x4", "--boundary", "all=fixed:0"]


@pytest.mark.parametrize(
    "words",
    [
        ["--spacing", "5µm,2.5μm"],
        ["--spacing", "5 um, 2.5\u00a0um"],
        ["--spacing", "5", "µm,2.5", "um"],
        ["--spacing=5", "microns,0.0025", "mm"],
    ],
)
def test_a_unit_may_follow_a_space_on_the_command_line(words):
    tailrace(
        "poisson", "--shape", "6\u00d74", *words, "--source", "\u22121", "--boundary", "all=fixed:0", "--out", "out"
    )
    written = Path("out/case.toml").read_text()
    assert "spacing = [5e-06, 2.5e-06]\n" in written
    assert "source = -1\nconductivity = 1\nshape = [6, 4]\n" in written


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([*POISSON, "--spacing", "1,5"], "decimal comma"),
        ([*POISSON, "--spacing", "2,5um"], "decimal comma"),
        ([*POISSON, "--spacing", "1,5mm,2mm"], "decimal comma"),
        ([*POISSON, "--spacing", "1,5;2"], "semicolon"),
        ([*POISSON, "--source", "0,5"], "decimals take a point"),
        ([*POISSON, "left=fixed:0,5"], "decimals take a point"),
        ([*POISSON, "left=robin:1,5, 2"], "decimal comma"),
        ([*POISSON, "--max-iterations", "10.000"], "digits alone"),
        ([*POISSON, "--tolerance", ",5"], "decimals take a point"),
        ([*POISSON, "\u2013source", "1"], "long dash"),
        ([*POISSON, "--out", "\u201cfirst\u201d"], "curly quote"),
        (["pores", "a.npy", "--peclet", "2,5"], "decimal comma"),
        (["mixer", "a.npy", "--pixel", "1um", "--depth", "1um", "--inlet", "left1:0,5ul/min"], "decimals take a point"),
        (["tunnel", SOURCE / "examples/naca2412.dat", "--reynolds", 9, "--probe", "1,5,0"], "decimals take a point"),
    ],
)
def test_what_an_option_cannot_hold_is_named(words, cause):
    assert cause in refusal(*words)


def test_an_airfoil_is_the_same_however_it_is_saved():
    def geometry(content):
        Path("foil.dat").write_bytes(content)
        words = [
            "--reynolds",
            10,
            "--resolution",
            12,
            "--blockage",
            20,
            "%",
            "--steps",
            1,
            "--frames",
            0,
            "--overwrite",
        ]
        tailrace("tunnel", "foil.dat", *words, "--device", "cpu", "--threads", 1)
        return Path("foil.out/case.toml").read_text()

    text = (SOURCE / "examples/naca2412.dat").read_text()
    clean = geometry(text.encode())
    sheet = "Profil für Flügel\nx;y\n\n" + "\n".join(";".join(line.split()) for line in text.splitlines()[1:])
    assert geometry(sheet.replace(".", ",").encode("cp1252")) == clean
    assert geometry(SAVED["UTF-16 with CRLF"](text.replace("-", "\u2212"))) == clean
    assert geometry(f"{text}\nCamber line,\nX(mm),Y(mm)\n0,0\n0.5,0.02\n1,0\n".encode()) == clean


@pytest.mark.parametrize(
    "rows, remedy",
    [
        ("0,1,0\n1,0.5,0.1\n2,0,0", "foil.dat:3: expected two numbers, x and y; it has 3"),
        ("100mm 0mm\n50mm 9mm\n0mm 0mm", "foil.dat:4: expected two numbers, x and y; give them without units"),
        ("1.0D+00 0\n5.0D-01 0.1\n0.0D+00 0", "exponents with E"),
    ],
)
def test_an_airfoil_with_more_than_numbers_is_named(rows, remedy):
    Path("foil.dat").write_text(f"Wing\n{rows}\n")
    assert remedy in refusal("tunnel", "foil.dat", "--reynolds", 10)


def test_mega_for_milli_is_named():
    pipe = (SOURCE / "examples/couette.toml").read_text()
    Path("case.toml").write_text(re.sub(r"viscosity = .*", 'viscosity = "1 MPa s"', pipe))
    assert "write mPa" in refusal("run", "case.toml")
    assert "Mm" in refusal("tunnel", SOURCE / "examples/disc.png", "--length", "5Mm", "--speed", 1)


def test_a_dry_run_doubts_a_flow_that_lacks_its_unit():
    chip = [SOURCE / "examples/mixers/y_mixer.png", "--pixel", "5um", "--depth", "50um", "--cell", "20um"]
    assert "check the units" in str(summary("mixer", *chip, "--inlet", "left1:0.1", "--dry-run")["warnings"])


def means(case, **options):
    species = summary("species", case, "--threads", 1, "--overwrite", **options)["species"]
    return {name: figures["mean"] for name, figures in species.items()}


def test_an_openfoam_case_is_the_same_however_it_is_saved():
    clean = means(titration("clean"))
    assert clean["salt"] > 0
    for name, save in SAVED.items():
        case = titration(name)
        for file in ("constant/speciesProperties", "constant/polyMesh/boundary", "system/controlDict", "0/acid"):
            (case / file).write_bytes(save((case / file).read_text()))
        assert means(case) == clean, name


@pytest.mark.parametrize(
    ("file", "clean", "typed", "cause"),
    [
        ("system/controlDict", "deltaT 0.05", "deltaT 0,05", "controlDict:6: deltaT: it has a comma"),
        ("system/fvSchemes", "01 1", "01 0,5", "fvSchemes:5: div(phi,Yi_h): it has a comma"),
        ("0/U", "0.001 0 0", "0,001 0 0", "U:4: internalField: it has a comma"),
        ("0/acid", "uniform 0;\nb", "nonuniform List<scalar> 2(0,5 1);\nb", "acid:4: this list has a comma"),
        ("constant/speciesProperties", '"acid +', '"0,5acid +', "has a comma; decimals take a point"),
        (
            "constant/speciesProperties",
            "unityLewis ",
            "unityLewis\u00a0",
            "Properties:6: this line has a no-break space",
        ),
        ("0/U", '".*Inlet"', "\u201c.*Inlet\u201d", "U:7: this line has a curly quote"),
        ("system/controlDict", "FoamFile", "Second try\nFoamFile", "controlDict:1: there is text before the FoamFile"),
    ],
)
def test_what_an_openfoam_file_cannot_hold_is_named(file, clean, typed, cause):
    path = titration() / file
    path.write_text(path.read_text().replace(clean, typed))
    assert cause in refusal("species", "case", *DRY)


@pytest.fixture
def german(tmp_path):
    """The environment of a German user."""
    if not Path("/usr/share/i18n/locales/de_DE").exists() or not shutil.which("localedef"):
        pytest.skip("the package locales is not installed")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    environment = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    assert subprocess.check_output(["locale", "decimal_point"], env=environment) == b",\n"
    return environment


def test_a_german_locale_changes_nothing(german):
    Path("case.toml").write_text(CHANNEL)
    for out, environment in (("plain", None), ("german", german)):
        tailrace("run", "case.toml", "--device", "cpu", "--threads", 1, "--out", out, env=environment)
    written = [path.name for path in Path("plain").iterdir() if path.suffix in (".toml", ".csv", ".vti")]
    assert len(written) >= 3
    for name in written:
        assert Path("german", name).read_bytes() == Path("plain", name).read_bytes(), name
