"""Any path serves, names stay text, and nothing is written outside --out."""

import csv
import json
import os
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET
from html.parser import HTMLParser
from pathlib import Path

import pytest
from running import PROGRAM, refusal, summary, tailrace
from small_jobs import CHANNEL, KINDS, contents, figures, figures_in, prepare

ON_CPU = ["--device", "cpu", "--quiet"]
ODD = os.fsdecode("-h é 'a' \"b\" $(touch ran) <x-y onload=1>&%d\\ ".encode() + b"\xe9\xed\xa0\x80\x1b\n")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *dict(attributes)}

    def handle_data(self, data):
        self.text += data


def heading_of(path):
    with open(path, newline="", encoding="utf-8") as table:
        return next(csv.reader(table))


def arrays_of(path):
    heading = Path(path).read_bytes().split(b"<AppendedData")[0]
    return [array.get("Name") for array in ET.fromstring(heading + b"</VTKFile>").iter("DataArray")]


@pytest.mark.parametrize("kind", KINDS)
def test_odd_paths_serve_for_inputs_and_results(kind):
    out = f"{ODD}.out"
    run = tailrace(*prepare(kind, ODD, ODD), "--out", out, "--device", "cpu", errors="replace")
    assert "\x1b" not in run.stdout + run.stderr and not list(Path().rglob("ran"))
    page = Page(f"{out}/report.html")
    assert "é 'a' \"b\" $(touch ran) <x-y onload=1>&%d\\ \ufffd" in page.text and not page.tags & {"x-y", "onload"}
    first = figures_in(out)
    assert len(first) > 10
    if kind != "species":
        tailrace("run", f"{out}/case.toml", "--out", out, "--overwrite", *ON_CPU, errors="replace")
        again = figures(summary("run", f"{out}/case.toml", "--out", "again", errors="replace"))
        assert again.keys() >= first.keys() - {"/flow/blockage"} and all(
            again[k] == first.get(k, again[k]) for k in again
        )


def test_several_scans_have_the_folders_that_the_summary_names():
    scans = [prepare("pores", stem=stem)[1] for stem in (ODD, "=1+1", "..")]
    listed = summary("pores", *scans, "--voxel", "1um", "--axes", "x", "--no-fields", errors="replace")["scans"]
    assert all(Path("pores.out", scan["folder"], "summary.json").exists() for scan in listed) and len(listed) == 3
    assert sorted(os.listdir()) == sorted([*scans, "pores.out"])
    with open("pores.out/pores.csv", newline="", encoding="utf-8") as table:
        assert [row["scan"][:5] for row in csv.DictReader(table)] == ["./-h ", "'=1+1", "...np"]


def test_ffmpeg_is_given_the_movies_path_as_one_word():
    Path("bin").mkdir()
    Path("bin/ffmpeg").write_text(
        f"#!{sys.executable}\nimport sys\n"
        "open(sys.argv[-1].removeprefix('file:'), 'x').write(str(len(sys.stdin.buffer.read())))"
    )
    Path("bin/ffmpeg").chmod(0o755)
    tailrace(*prepare("tunnel"), "--out", ODD, *ON_CPU, env=os.environ | {"PATH": "bin"}, errors="replace")
    assert Path(ODD, "movie.mp4").read_text() == str(1280 * 720 * 3) and not list(Path().rglob("ran"))


def test_names_in_a_case_stay_text():
    title = '</title><script>"\\ &amp;'
    text = CHANNEL.replace('"post"', '"-1-1"') + 'line = [{ name = "é", from = [0.2, 0.2], to = [0.2, 0.8] }]'
    Path("c.toml").write_text(f"title = {json.dumps(title)}\n{text}", encoding="utf-8")
    assert list(summary("run", "c.toml")["flow"]["bodies"]) == ["-1-1"]
    assert "'-1-1_force_x" in heading_of("c.out/forces.csv") and Path("c.out/lines/é.csv").exists()
    tailrace("run", "c.out/case.toml", "--out", "again", *ON_CPU)
    page = Page("again/report.html")
    assert title in page.text and "script" not in page.tags


@pytest.mark.parametrize("name", ["../../x", "/x", "a,=b", "<b>", "a\nb", ".."])
def test_names_that_become_files_are_refused_unless_plain(name):
    quoted = json.dumps(name)
    for text in [
        CHANNEL.replace('"post"', quoted),
        CHANNEL + f"line = [{{ name = {quoted}, from = [0.2, 0.2], to = [0.2, 0.8] }}]",
        CHANNEL + f"species.{quoted}.diffusivity = 1",
    ]:
        Path("c.toml").write_text(text)
        assert "letters, digits" in refusal("run", "c.toml")
    assert "letters, digits" in refusal(*prepare("mixer"), "--inlet", f"right1:1uL/min:{name}=1")
    assert not list(Path().glob("*.out"))


def test_the_species_of_an_openfoam_case_stay_text():
    name = "<x-y>&,=1'"
    words = prepare("species")
    Path("input/0/water").rename(f"input/0/{name}")
    Path("input/constant/speciesProperties").write_text(
        f'species (acid "{name}" base); inertSpecie base; unityLewis true;'
    )
    assert name in summary(*words, "--vtu")["species"]
    assert heading_of("input.out/residuals.csv") == ["time", "residual_acid", f"residual_{name}"]
    assert name in arrays_of("input.out/fields/00000.vtu")
    page = Page("input.out/report.html")
    assert name in page.text and "x-y" not in page.tags

    Path("input/constant/speciesProperties").write_text('species (acid "../../x"); inertSpecie acid;')
    assert "cannot name a field's file" in refusal(*words, "--overwrite")


@pytest.fixture
def outside():
    """Files that no run may change."""
    Path("outside").mkdir()
    for name in "file", "00000.vti", "summary.json", "checkpoint.txt":
        Path("outside", name).write_text("mine\n")
    Path("outside/.tailrace-files").write_text("file\n")
    before = {path: path.read_bytes() for path in Path("outside").iterdir()}
    yield Path("outside").resolve()
    assert {path: path.read_bytes() for path in Path("outside").iterdir()} == before


def test_a_list_cannot_name_a_file_outside_its_folder(outside):
    Path("out").mkdir()
    Path("out/link").symlink_to(outside)
    names = ["../outside/file", f"{outside}/file", "link/file", "link/../outside/file", "link\0/file", ".", "link/"]
    Path("out/.tailrace-files").write_text("\n".join(names) + "\n")
    tailrace(*prepare("poisson"), "--out", "out", "--overwrite", *ON_CPU)
    assert Path("out/link").is_symlink() and Path("out/summary.json").exists()


@pytest.mark.parametrize(
    "link, target, status",
    [
        (".tailrace-files", "file", 2),
        ("fields", "", 2),
        ("flow", "", 2),
        ("summary.json", "file", 0),
        ("summary.json.tailrace-part", "file", 0),
        ("new.tailrace-part", "", 0),
        ("complete.tailrace-part", "", 0),
    ],
)
@pytest.mark.parametrize("option", ["--overwrite", "--resume"])
def test_no_link_in_a_folder_is_followed(outside, link, target, status, option, tmp_path_factory):
    words = [*prepare("solutes"), "--out", "out", *ON_CPU]
    sent = tmp_path_factory.getbasetemp() / "sent"
    if not sent.exists():
        tailrace(*prepare("solutes"), "--out", sent, *ON_CPU)
    path = shutil.copytree(sent, Path("out")) / link
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    path.symlink_to(outside / target)
    said = tailrace(*words, "--steps", 30, option, status=status).stderr
    assert f"out/{link} was not written by Tailrace" in said if status else not path.is_symlink()


@pytest.mark.parametrize("link", ["0.05", "0.05/uniform", "time.tailrace-part", "complete.tailrace-part"])
def test_no_link_in_an_openfoam_case_is_written_through(outside, link):
    words = prepare("species")
    Path("input", link).parent.mkdir(exist_ok=True)
    Path("input", link).symlink_to(outside)
    said = tailrace(*words, "--overwrite", *ON_CPU, status=0 if "tailrace" in link else 2).stderr
    assert "tailrace" in link or f"input/{link} is a link" in said


def without_privileges(*words, **options):
    """Root may write anywhere, unless it gives up that right."""
    dropped = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    return subprocess.run([*dropped, PROGRAM, *words, *ON_CPU], capture_output=True, text=True, **options)


@pytest.mark.parametrize("kind", KINDS)
def test_inputs_may_be_read_only(kind):
    words = prepare(kind, Path("locked").resolve())
    for path in [Path("locked"), *Path("locked").rglob("*")]:
        path.chmod(0o555)
    before = contents("locked")
    inside, beside = without_privileges(*words, cwd="locked"), without_privileges(*words)
    remedy = "run a copy of the case" if kind == "species" else "Permission denied; choose another --out"
    assert inside.returncode == 2 and remedy in inside.stderr
    assert beside.returncode == (2 if kind == "species" else 0) and contents("locked") == before
