"""Runs the examples against published and exact values, and writes the table in docs/validation.md.

usage: validate.py PROGRAM [CHECK...]

Rows of checks that are not run stay as they are. The exit status is 1 if any figure is out of bounds.
"""

import argparse
import sys
from pathlib import Path

from checks import CHECKS
from findings import Finding
from runner import ROOT, Runner, Unavailable

PAGE = ROOT / "docs/validation.md"
HEADING = "| Check | Quantity | Result | Reference | Bound | Met | Cells | Time | On |"


def row(name: str, finding: Finding) -> str:
    summary = finding.run.summary
    cells = " × ".join(str(n) for n in summary["geometry"]["cells"] if n > 1)
    hardware = summary["run"]["hardware"].split(",")[0].removeprefix("NVIDIA ").split(" 80GB")[0]
    texts = [f"`{name}`", finding.quantity, finding.result, finding.reference, finding.bound]
    verdict = "yes" if finding.met else "no, and warns" if finding.warned else "**no**"
    texts += [verdict, cells, f"{summary['run']['seconds']:.0f} s", hardware]
    return f"| {' | '.join(texts)} |"


def write_table(fresh: dict[str, list[str]]) -> None:
    lines = PAGE.read_text(encoding="utf-8").split("\n")
    first = end = lines.index(HEADING) + 2
    while lines[end].startswith("|"):
        end += 1
    rows = []
    for name in CHECKS:
        rows += fresh.get(name) or [line for line in lines[first:end] if line.startswith(f"| `{name}` |")]
    PAGE.write_text("\n".join(lines[:first] + rows + lines[end:]), encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", type=Path)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"default: all of {', '.join(CHECKS)}")
    parser.add_argument("--out", type=Path, default=ROOT / "build/validation", help="folder for the results")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.checks) - set(CHECKS):
        parser.error(f"no check is named {', '.join(sorted(unknown))}; choose from {', '.join(CHECKS)}")

    passed = True
    for name in arguments.checks or CHECKS:
        try:
            findings = CHECKS[name](Runner(arguments.program, arguments.out / name))
        except Unavailable as reason:
            print(f"{name}: skipped: {reason}", flush=True)
            continue
        rows = [row(name, finding) for finding in findings]
        print("\n".join(rows), flush=True)
        write_table({name: rows})
        passed = passed and all(finding.met or finding.warned for finding in findings)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
