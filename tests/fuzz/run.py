"""run.py FUZZER SECONDS [PARSER...]: fuzzes each parser, from samples of the project's own.

What it learns stays in `corpus` beside the fuzzer, for the next run, and what it finds in `findings`.
"""

import gzip
import io
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).resolve().parents[2]
CASES = ("scalar_wedge", "scalar_rotational", "scalar_times", "e_binary", "e_dictForms")
REACTIONS = b"""
molWeight { H2 2; O2 32; H2O 18; N2 28; }
reactions { burn { type irreversibleArrhenius; reaction "2H2 + O2^1.3 = 2H2O"; A 1e3; beta 0; Ta 0; } }
"""


def airfoil():
    selig = (SOURCE / "examples/naca2412.dat").read_text()
    lednicer = "Wedge\n3. 3.\n\n0 0\n0.5 0.1\n1 0\n\n0 0\n0.5 -0.1\n1 0\n"
    return [selig.encode(), lednicer.encode(), lednicer.encode("utf-16"), lednicer.replace(".", ",").encode()]


def checkpoint():
    return [(SOURCE / f"tests/formats/{name}/checkpoint.bin").read_bytes() for name in ("solutes-1", "run-1")]


def npy():
    for array in (np.ones((2, 3, 4), kind, order) for kind in ("?", "u1", ">i4", "<f2", ">f8") for order in "CF"):
        np.save(file := io.BytesIO(), array)
        yield file.getvalue()
    yield gzip.compress(file.getvalue())


def openfoam():
    for name in CASES:
        with tarfile.open(SOURCE / f"tests/species/cases/{name}.tar.gz") as archive:
            for member in archive:
                if not member.isfile() or not re.match(r"[^/]+/(0|constant|system)/", member.name):
                    continue
                path, content = Path("cases", member.name), archive.extractfile(member).read()
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                yield f"{path}\n".encode() + content + (REACTIONS if path.name == "speciesProperties" else b"")


def reactions():
    return [text.encode() for text in ("A + B -> C", "2 A <-> H2O", "A -> 0", "2e1 = A+B")]


def stl():
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], "<f4")[
        [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]
    ]
    yield bytes(80) + (4).to_bytes(4, "little") + b"".join(bytes(12) + face.tobytes() + bytes(2) for face in corners)
    loops = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in face) for face in corners)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    yield f"solid wall\n{facets}endsolid wall\n".encode()


def units():
    return [text.encode() for text in ("5 µm", "0.5uL/min", "1.5e-5 m²/s", "1 mPa s", "5%", "1 kg/(m*s^2)", "0,5mm")]


PARSERS = {make.__name__: make for make in (openfoam, airfoil, checkpoint, npy, reactions, stl, units)}


def fuzz(fuzzer, seconds, name):
    corpus, findings = fuzzer.parent / "corpus" / name, fuzzer.parent / "findings"
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(exist_ok=True)
    for number, sample in enumerate(PARSERS[name]()):
        (corpus / f"sample{number}").write_bytes(sample)
    limits = [f"-max_total_time={seconds}", "-timeout=5", "-malloc_limit_mb=1024", "-max_len=20000"]
    command = [fuzzer, f"--{name}", *limits, f"-artifact_prefix={findings}/{name}-", corpus]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    progress = re.findall(r"^#(\d+).*cov: (\d+)", done.stderr, re.MULTILINE)
    if done.returncode == 0:
        print("{}: no finding in {} inputs, which reached {} edges".format(name, *progress[-1]), flush=True)
    else:
        print(
            f"{name}:", *(line for line in done.stderr.splitlines() if not re.match(r"#\d", line)), sep="\n", flush=True
        )
    return done.returncode


if __name__ == "__main__":
    program, duration, names = Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3:] or PARSERS
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        os.chdir(folder)
        sys.exit(any(list(pool.map(lambda name: fuzz(program, duration, name), names))))
