"""Times an OpenFOAM solver and Tailrace in turn, on one case and one core.

usage: openfoam_species.py TAILRACE CASE SOLVER [ARGUMENT...]

Each solver's clock starts once the case is read. Tailrace writes its time folders into a copy of the case.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Without these, OpenFOAM spends a third of its time on the page faults of its temporary fields.
TUNED_ALLOCATOR = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": "4000000000"}


def peer_seconds(command: list[str], case: Path) -> float:
    """From the line "Time = " of the first step to the solver's end, by the clock."""
    script = [*command, "-case", str(case)]
    started = None
    with subprocess.Popen(script, stdout=subprocess.PIPE, text=True, env=os.environ | TUNED_ALLOCATOR) as peer:
        for line in peer.stdout or []:
            if started is None and re.match("Time = ", line):
                started = os.times().elapsed
    if peer.returncode != 0 or started is None:
        sys.exit(f"{command[0]} made no step; run it by itself to see why")
    return os.times().elapsed - started


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    program, source, *command = sys.argv[1:]
    for _ in range(3):
        with tempfile.TemporaryDirectory() as scratch:
            case = Path(shutil.copytree(source, Path(scratch, "case")))
            theirs = peer_seconds(command, case)
            options = [
                "--device",
                "cpu",
                "--threads",
                "1",
                "--json",
                "--quiet",
                "--overwrite",
                "--out",
                scratch + "/out",
            ]
            summary = json.loads(subprocess.check_output([program, "species", str(case), *options]))
        rate = summary["run"]["updates_per_second"]
        peer_rate = summary["geometry"]["cells"][0] * len(summary["species"]) * summary["run"]["steps"] / theirs
        print(f"{rate / 1e6:.2f} million cell-species/s, {rate / peer_rate:.2f} × OpenFOAM ({peer_rate / 1e6:.2f})")


if __name__ == "__main__":
    main()
