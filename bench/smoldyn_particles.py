"""Times Smoldyn and Tailrace in turn on one core, on 10⁵ molecules that diffuse freely or react as A + B → C."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOLECULES = 100_000
SIDE = (4 * MOLECULES) ** (1 / 3)
STEP = 0.01
ROUNDS = 3
RUN = "import sys, smoldyn; smoldyn.Simulation.fromFile(sys.argv[1], 'tqw').runSim()"


def model(reacting: bool, steps: int) -> str:
    """The cases of `tailrace bench particles`, with the lists and bins on which Smoldyn is fastest."""
    lines = ["dim 3", "species A B C", "difc all 1", "random_seed 1"]
    lines += [f"boundaries {axis} 0 {SIDE} p" for axis in range(3)]
    lines += ["time_start 0", f"time_stop {steps * STEP}", f"time_step {STEP}"]
    if reacting:
        lines += ["molecule_lists listA listB listC", *(f"mol_list {name} list{name}" for name in "ABC")]
        lines += ["molperbox 1", "reaction binding A + B -> C 1"]
    else:
        lines += [f"boxsize {2 * SIDE}"]
    lines += [f"mol {MOLECULES // 2} {name} u u u" for name in "AB"]
    lines += ["output_files counts.txt", "cmd A molcount counts.txt", "end_file"]
    return "\n".join(lines) + "\n"


def run_smoldyn(reacting: bool, steps: int) -> tuple[float, int]:
    """The seconds that it took, and the molecules at the end."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.txt"
        path.write_text(model(reacting, steps), encoding="utf-8")
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", RUN, path], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        counts = path.with_name("counts.txt").read_text(encoding="utf-8").split()[1:]
    return seconds, sum(map(int, counts))


def smoldyn_rate(reacting: bool) -> float:
    """Millions of particle-steps a second. The difference of two runs leaves out the set-up."""
    short, long = 2, 62 if reacting else 402
    (early, before), (late, after) = (run_smoldyn(reacting, steps) for steps in (short, long))
    return (long - short) * (before + after) / 2 / (late - early) / 1e6


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "build/tailrace"
    command = [program, "bench", "particles", "--json", "--device", "cpu", "--threads", "1"]
    for _ in range(ROUNDS):
        for result in json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout):
            line = f"{result['case']:<52} {result['rate']:8.4g} {result['unit']}"
            if "flow" not in result["case"]:
                rate = smoldyn_rate(reacting="->" in result["case"])
                line += f"  {result['rate'] / rate:.1f} × Smoldyn ({rate:.3g})"
            print(line, flush=True)


if __name__ == "__main__":
    main()
