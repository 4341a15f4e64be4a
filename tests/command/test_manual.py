"""The manual's commands, case files, links and names, as they stand in README.md and docs/.

A page's commands run in order in one folder, in which `make run` has been. A `text` block holds rows that the command
just before it prints. The Python blocks are run by tests/python/test_examples.py.
"""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from running import PROGRAM, SOURCE, tailrace

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
BUILD = Path(PROGRAM).parent
FENCE = re.compile(r"^```(\w*)\n(.*?)^```\n+", re.MULTILINE | re.DOTALL)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")

# Code within a sentence counts as a command if it begins like this. In an `sh` block, everything does.
PROGRAMS = re.compile(r"(tailrace|make|mpirun|srun|sbatch|pip|cmake|ctest|nvcc|python3?|build/\S+|bench/\S+) ")

# A command that would take more than a few seconds gets the options of the first row that it matches, in place of its
# own. One whose output is shown runs as it stands.
SHORTENED = {
    r"tunnel .*--classic": "--steps 20 --frames 0",
    r"tunnel .*\.stl": "--resolution 6 --steps 20 --frames 0",
    r"tunnel .*--dry-run": "",
    r"tunnel ": "--resolution 12 --steps 20 --frames 0",
    r"run \S*(mixers/|poisson/|reacting_streams).*": "--dry-run",
    r"run .*--(dry-run|steps|time) ": "--frames 0",
    r"run (?!.*--dry-run)": "--steps 20 --frames 0",
    r"mixer ": "--cell 20um --particles 100",
    r"pores ": "--crop :32,:32,:32",
    r"random make ": "--streams 2",
    r"random words ": "--count 1000",
}

# What a test cannot run, and why. The targets, scripts, tests and options that these name must still exist.
NOT_RUN = {
    r"make\b|cmake --build ": "builds in the checkout, and installs the system's packages",
    r"pip install |cmake --install ": "installs; `make package-test` does so in clean places",
    r"tailrace bench ": "times the machine for minutes; the benchmarks' own tests run each on a small grid",
    r"bench/\S+\.py ": "times other people's programs",
    r"tailrace_tests |PYTHONPATH=\S+ python -m pytest": "is a part of `make test` itself",
    r"gray_scott ": "makes 10,000 steps; tests/cli/poisson_test.cpp runs it for fewer",
    r"compute-sanitizer |nvcc ": "needs CUDA",
    r"srun ": "needs Slurm",
    r"dieharder ": "takes hours; `make validate` runs a selection",
}

# The ranks may be more than the cores, and talk through shared memory alone.
LAUNCHER = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
}


@dataclass
class Command:
    text: str
    inline: bool = False
    shown: str = ""

    def __post_init__(self):
        self.text = re.sub(r"\bbuild/(tests/)?(?=tailrace|gray_scott)", "", self.text.strip())

    @property
    def arguments(self):
        """Those of Tailrace, if it is called."""
        words = shlex.split(self.text)
        return words[words.index("tailrace") + 1 :] if "tailrace" in words else []

    @property
    def is_mention(self):
        """A sentence that names a command, with no input or with a PLACEHOLDER."""
        bare = len(self.arguments) < 2 or re.search(r" [A-Z]+\b", self.text)
        return self.inline and self.text.startswith(("tailrace ", "mpirun ")) and bool(bare)

    @property
    def is_excused(self):
        return any(re.match(pattern, self.text) for pattern in NOT_RUN)


def blocks(page, language):
    return [body for kind, body in FENCE.findall(page.read_text()) if kind == language]


def prose(page):
    return FENCE.sub("", page.read_text())


def spans(text):
    return re.findall(r"`([^`\n]+)`", text)


def split_script(script):
    """Its simple commands, without comments and without what a substitution would add."""
    lines = re.sub(r"(^|\s)#.*|\$\(.*\)", "", script.replace("\\\n", " "), flags=re.MULTILINE)
    return [Command(" ".join(part.split())) for part in re.split(r"\n|&&| \| ", lines) if part.strip()]


def commands(page):
    found = []
    parts = FENCE.split(page.read_text())
    for before, kind, body in zip(parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True):
        found += [Command(span, inline=True) for span in spans(before) if PROGRAMS.match(span)]
        if kind == "sh":
            found += split_script(body)
        elif kind == "text":
            found[-1].shown = body
    return found


def runnable(page):
    return [command for command in commands(page) if not command.is_mention and not command.is_excused]


def each_page(having=bool):
    return pytest.mark.parametrize("page", [page for page in PAGES if having(page)], ids=lambda page: page.name)


def shortened(words):
    options = next((shlex.split(o) for pattern, o in SHORTENED.items() if re.match(pattern, " ".join(words))), [])
    for option in OPTION.findall(" ".join(options)):
        if option in words:
            words = words[: words.index(option)] + words[words.index(option) + 2 :]
    return words + options


@cache
def has_ranks():
    both = ["mpirun", "-n", "2", PROGRAM, "info"]
    return bool(shutil.which("mpirun")) and b"Rank 1" in subprocess.run(both, capture_output=True, env=LAUNCHER).stdout


def run(command, **options):
    words = command.arguments if command.shown else shortened(command.arguments)
    print("$", command.text, "\n  as", shlex.join(words))
    if command.text.startswith("tailrace "):
        return tailrace(*words, errors="replace", **options).stdout
    assert command.text.startswith("mpirun ") and words, "this test does not know how to run that; see NOT_RUN"
    if not has_ranks():
        pytest.skip("this needs mpirun, and a program that was built with MPI")
    whole = [*shlex.split(command.text.partition(" tailrace ")[0]), PROGRAM, *words]
    return subprocess.check_output(whole, text=True, stdin=subprocess.DEVNULL, env=LAUNCHER, timeout=600)


def assert_printed(row, output):
    """Numbers may differ by one in their last digit, as they do between processors."""
    printed = {tuple(NUMBER.sub("#", line).split()): line for line in output.splitlines()}
    line = printed.get(tuple(NUMBER.sub("#", row).split()))
    assert line, f"{row}\nis not in\n{output}"
    for shown, found in zip(NUMBER.findall(row), NUMBER.findall(line), strict=True):
        digits, _, exponent = shown.partition("e")
        last = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
        assert float(found) == pytest.approx(float(shown), abs=1.01 * last), f"{row}\nis now\n{line}"


def recipe(*words):
    """What make would do, whatever the make that started the tests was told."""
    command = ["make", "--dry-run", "--no-print-directory", *words]
    return subprocess.check_output(command, text=True, cwd=SOURCE, env={"PATH": os.environ["PATH"]})


@cache
def help_of(*names):
    return tailrace(*names, "--help").stdout


def subcommands(*names):
    return re.findall(r"^  (\w+) ", help_of(*names).partition("Subcommands:")[2], re.MULTILINE)


def all_options(*names):
    return set(OPTION.findall(help_of(*names))).union(*(all_options(*names, name) for name in subcommands(*names)))


@cache
def google_tests(pattern):
    return subprocess.check_output([BUILD / "tests/tailrace_tests", "--gtest_list_tests", f"--gtest_filter={pattern}"])


def assert_understood(words):
    names = []
    while words and subcommands(*names) and not words[0].startswith("-"):
        assert words[0] in subcommands(*names)
        names, words = [*names, words[0]], words[1:]
    assert set(OPTION.findall(" ".join(words))) <= set(OPTION.findall(help_of(*names)))
    if names == ["bench"]:
        assert {word for word in words if word.isalnum()} <= set(re.findall(r"\w+", help_of("bench")))


@pytest.fixture(scope="module")
def after_make_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(SOURCE / "examples", folder / "examples", ignore=shutil.ignore_patterns("[1-9]*", "*.out"))
    run(Command(recipe("run").splitlines()[-1]), cwd=folder)
    return folder


@pytest.fixture
def checkout(after_make_run, tmp_path):
    shutil.copytree(after_make_run, tmp_path, dirs_exist_ok=True)


def test_make_run_leaves_the_report_that_the_readme_names(after_make_run):
    (report,) = {span for span in spans(prose(PAGES[0])) if span.endswith(".out/report.html")}
    assert (after_make_run / report).exists()


@each_page(runnable)
def test_commands_run_and_print_what_is_shown(page, checkout):
    for command in runnable(page):
        output = run(command)
        for row in command.shown.splitlines():
            assert_printed(row, output)


@each_page(lambda page: commands(page) != runnable(page))
def test_other_commands_name_only_what_exists(page):
    for command in commands(page):
        if not command.is_mention and not command.is_excused:
            continue
        print("$", command.text)
        assert not command.shown, "nothing checks its output"
        program, *words = shlex.split(command.text)
        assert_understood(command.arguments)
        if program == "make":
            assert "cmake" in recipe(*words) or "scripts/" in recipe(*words)
        for patterns in re.findall(r"--gtest_filter='(.*)'", command.text):
            for pattern in patterns.split(":"):
                assert b"\n  " in google_tests(pattern), pattern


@each_page()
def test_blocks_are_of_a_kind_that_is_known_and_scripts_parse(page):
    assert "```" not in prose(page)
    assert {kind for kind, _ in FENCE.findall(page.read_text())} <= {"sh", "text", "toml", "python", "cpp", "cmake", ""}
    for script in blocks(page, "sh"):
        subprocess.run(["bash", "-n"], input=script, text=True, check=True)


def test_every_excuse_and_shortening_is_used():
    every = [command for page in PAGES for command in commands(page)]
    assert [pattern for pattern in NOT_RUN if not any(re.match(pattern, c.text) for c in every)] == []
    assert [p for p in SHORTENED if not any(re.match(p, " ".join(c.arguments)) for c in every)] == []


@each_page(lambda page: blocks(page, "toml"))
def test_case_files_are_accepted(page, checkout):
    """A block that is no whole case adds to the one before it. One that opens with an example's name is that file."""

    def statements(text):
        return re.sub(r"#.*", "", text).split()

    case = ""
    for block in blocks(page, "toml"):
        case = block if re.search(r"^\[(geometry|mixer|pores|poisson)]", block, re.MULTILINE) else case + block
        if example := re.match(r"# (examples/\S+)\n", block):
            assert statements(block) == statements((SOURCE / example[1]).read_text())
        Path("case.toml").write_text(case)
        tailrace("run", "case.toml", "--dry-run")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    return [target for target in re.findall(r"]\(([^)\s]+)\)", prose(page)) if not target.startswith("https://")]


@each_page()
def test_links_lead_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    table = "".join(re.findall(r"^\| \[.*?\|", prose(PAGES[0]), re.MULTILINE))
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in table] == []


@each_page()
def test_the_files_that_are_named_exist(page):
    """Sources go by the end of their paths, as `flow/store.hpp`, and all else by its path in the checkout."""
    text = page.read_text()
    for path in re.findall(r"(?<![\w/.-])(?:bench|examples|include|scripts|src|tests|validation)/[\w/.-]*\w", text):
        assert (SOURCE / path).exists() or (BUILD / path).exists(), path
    for path in re.findall(r"`([\w/]+\.(?:[ch]pp|cuh))`|`([\w/]+/\w+\.cu)`", text):
        ending = "".join(path)
        assert any(
            any((SOURCE / top).rglob(ending.split("/", 1)[1] if ending.startswith(f"{top}/") else ending))
            for top in ("src", "include", "tests", "python", "examples")
        ), ending


def test_the_manual_and_the_help_have_the_same_options():
    named = {
        word for page in PAGES for span in spans(prose(page)) if span.startswith("--") for word in OPTION.findall(span)
    }
    assert named - all_options() <= {"--bind-to", "--map-by"}  # those are mpirun's
    assert all_options() - named <= {"--help", "--version", "--generator"}
