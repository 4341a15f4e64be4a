"""Runs the command, and reads what it wrote."""

import csv
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
OUTSIDE = Path(os.environ.get("TAILRACE_TEST_DATA", ROOT.parent / "shared"))


class Unavailable(Exception):
    """A check needs something that this machine lacks."""


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def reference(name: str, **wanted: str) -> list[dict[str, str]]:
    """The rows of a table of published values that have the wanted entries."""
    path = OUTSIDE / "reference" / name
    rows = read_rows(path if path.exists() else ROOT / "validation/reference" / name)
    return [row for row in rows if wanted.items() <= row.items()]


def outside_input(name: str) -> Path:
    path = OUTSIDE / "inputs" / name
    if not path.exists():
        raise Unavailable(f"set TAILRACE_TEST_DATA to find {path}")
    return path.resolve()


@dataclass
class Run:
    folder: Path
    summary: dict[str, Any]

    @property
    def flow(self) -> Any:  # noqa: ANN401
        return self.summary["flow"]

    def columns(self, table: str, *names: str) -> list[list[float]]:
        rows = read_rows(self.folder / table)
        return [[float(row[name]) for row in rows] for name in names]


@dataclass
class Runner:
    program: Path
    folder: Path
    options: tuple[str, ...] = ()

    def command(self, *words: str | Path) -> Run:
        """Status 3 still leaves results, which then fail their checks."""
        line = [self.program, *words, *self.options, "--out", self.folder, "--overwrite", "--json", "--quiet"]
        done = subprocess.run(line, stdout=subprocess.PIPE, check=False)
        if done.returncode != 3:
            done.check_returncode()
        return Run(self.folder, json.loads(done.stdout))

    def example(self, name: str, shape: Path | None = None) -> Run:
        """With `shape` in place of the STL that the example names."""
        path = ROOT / "examples" / f"{name}.toml"
        if shape:
            lines = path.read_text(encoding="utf-8").split("\n")
            lines = [f"file = {json.dumps(str(shape))}" if line.startswith("file =") else line for line in lines]
            path = self.folder.with_suffix(".toml")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(lines), encoding="utf-8")
        return self.command("run", path)
