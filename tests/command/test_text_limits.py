"""Text beyond the stated limits is refused by name, in a process that may have a gigabyte."""

import gzip
import math
import re
from pathlib import Path

import numpy as np
import pytest
from running import refusal, tailrace
from texts import CHANNEL, DRY, titration

SPECIES = CHANNEL + "[species]\nA = { diffusivity = 1e-9 }\n"

CASES = {
    "dotted key": (
        lambda: "a" + ".a" * 200_000 + " = 1",
        "case.toml:1: brackets or dotted keys are nested more than 32",
    ),
    "quoted key": (lambda: "\n[a" + '.",\\"#"' * 200_000 + "]", "case.toml:2: brackets or dotted keys"),
    "brackets": (lambda: "a = " + "[{a=" * 200_000, "nested more than 32"),
    "formula": (lambda: CHANNEL.replace("1e7*y", "y+" * 5000 + "y"), "longer than 10000 characters"),
    "unit": (lambda: CHANNEL.replace("2.5 µm", "1 " + "m^127 " * 200_000), "unknown unit"),
    "key": (lambda: "a" * 1_000_000 + " = 1", "unknown key"),
    "reaction": (lambda: SPECIES + f'[[reaction]]\nequation = "{"A + " * 250}A -> 0"', "longer than 1000 characters"),
    "molecules": (lambda: SPECIES + '[[reaction]]\nequation = "60 A + 41 A -> 0"', "more than 100 molecules"),
    "species": (
        lambda: SPECIES + "".join(f"A{i} = {{ diffusivity = 1 }}\n" for i in range(64)),
        "more than 64 species",
    ),
    "inlet": (
        lambda: '[mixer]\nfile = "a.png"\ninlet = "left1:1' + "".join(f":A{i}=1" for i in range(200_000)) + '"',
        "more than 64 species",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_case_beyond_a_limit(name):
    text, cause = CASES[name]
    Path("case.toml").write_text(text())
    message = refusal("run", "case.toml")
    assert cause in message
    assert len(message) < 500


def test_a_case_at_the_limits():
    formula = "(" * 4900 + "1e7*y" + ")" * 4900
    Path("case.toml").write_text(f'title = "{"[." * 99}" # {"{." * 99}\n' + CHANNEL.replace("1e7*y", formula))
    tailrace("run", "case.toml", "--device", "cpu", "--threads", 1)
    assert formula in Path("case.out/case.toml").read_text()


def grow(path, size):
    """With zeros, which take no room on the disk."""
    with open(path, "ab") as file:
        file.truncate(size)


def test_files_that_are_too_large():
    grow("case.toml", 900_000_000)
    assert "case.toml: a case file may have up to 64 MB" in refusal("run", "case.toml")
    Path("foil.dat").write_text("1 0\n" * 4_000_001)
    assert "up to 16 MB" in refusal("tunnel", "foil.dat", "--reynolds", 9)
    field = titration() / "0/acid"
    grow(field, 2_000_000_000)
    assert "acid: there is not enough memory to read it" in refusal("species", "case", *DRY)
    grow(field, 32_000_000_001)
    assert "acid: it holds over 32.0 GB" in refusal("species", "case", *DRY)


def test_an_airfoil_of_too_many_points():
    Path("foil.dat").write_text("".join(f"{math.cos(i):.4f} {math.sin(i):.4f}\n" for i in range(100_001)))
    assert "foil.dat: there are more than 100000 points" in refusal("tunnel", "foil.dat", "--reynolds", 9)


def test_a_file_that_unpacks_without_end():
    field = titration() / "0/acid"
    field.unlink()
    field.with_suffix(".gz").write_bytes(gzip.compress(b" " * 10_000_000) * 400)
    assert "acid.gz: it unpacks to over 200 MB and 100 times its size" in refusal("species", "case", *DRY)


def test_a_file_that_swells_within_the_limit_is_read_to_its_end():
    field = titration() / "0/acid"
    packed = gzip.compress(b" " * 10_000_000 + field.read_bytes())
    field.unlink()
    field.with_suffix(".gz").write_bytes(packed)
    tailrace("species", "case", *DRY)
    field.with_suffix(".gz").write_bytes(packed[:-20])
    assert "acid.gz: cannot read it to its end" in refusal("species", "case", *DRY)


def doubling(first):
    return f"a0 {first};" + "".join(f"a{i + 1} $a{i} $a{i};" for i in range(40))


ENTRIES = {
    "macros": (lambda: doubling("x"), "expand to more than 2000000 words"),
    "long words in macros": (lambda: doubling("x" * 9000), "expand to more than 2000000 words"),
    "macros in depth": (lambda: "a0 {}" + "".join(f"a{i + 1} {{ b $a{i}; }}" for i in range(99)), "more than 64 deep"),
    "entries": (lambda: "".join(f"a{i};" for i in range(500_001)), "expand to more than 2000000 words"),
    "removals": (lambda: "".join(f"a{i};\n#remove b\n" for i in range(9000)), "expand to more than 2000000 words"),
    "includes": (lambda: '#include "none"\n' * 10_001, "number more than 10000"),
    "repeated includes": (lambda: '#include "remarks"\n' * 9000, "expand to more than 2000000 words"),
    "word": (lambda: "a" * 10_001 + " 1;", "more than 10000 characters"),
    "list types": (lambda: "a " + "List<word> " * 500_000, "before the entry's semicolon"),
    "repetition": (lambda: "a List<tensor> 500000000{(1 2 3 4 5 6 7 8 9)};", "more than 20000000 numbers"),
    "included repetitions": (lambda: '#include "many"\n' * 99, "more than 20000000 numbers"),
    "promise": (lambda: "a List<tensor> 15000000(" + " " * 15_000_000 + ");", "its length says 15000000"),
    "patterns": (lambda: "".join(f'"a{i}.*" 1;' for i in range(1001)), "more than 1000 keys are regular expressions"),
    "large pattern": (lambda: '"((ab){999}){999}" 1;', "fails as a regular expression"),
    "deep pattern": (lambda: f'"{"(" * 4000}a{")" * 4000}" 1;', "fails as a regular expression"),
    "slow pattern": (lambda: '"(a|aa)*(b|c)" 1; $' + "a" * 99 + ";", "more than 100000 steps"),
}


@pytest.mark.parametrize("name", ENTRIES)
def test_a_dictionary_beyond_a_limit(name):
    text, cause = ENTRIES[name]
    system = titration() / "system"
    (system / "none").write_text("")
    (system / "remarks").write_text("/*" + " " * 1_000_000 + "*/")
    (system / "many").write_text("a List<scalar> 9000000{0};")
    with open(system / "controlDict", "a") as file:
        file.write(text())
    assert cause in refusal("species", "case", *DRY)


def test_curved_walls_count_towards_the_memory():
    centers = (np.indices((12, 12, 12)).reshape(3, -1).T + 0.5) * 12 + np.random.default_rng(1).random((12**3, 3))
    spheres = "".join(f"[[geometry.solid]]\nshape = 'sphere'\ncenter = {c.tolist()}\nradius = 5\n" for c in centers)
    fluid = 'fluid.name = "water"\ntime.steps = 1\nflow.acceleration = [1e-12, 0, 0]\n'
    Path("pack.toml").write_text(f"{fluid}[geometry]\nsize = [144, 144, 144]\ncell = 1\n{spheres}")
    assert re.search(r"cells on curved walls .* free; simplify", refusal("run", "pack.toml"))
