"""Prints the table of docs/method.md on what half precision does to a plane channel: half_channel.py PROGRAM."""

import sys
import tempfile
from pathlib import Path

from runner import Runner

VISCOSITY = 0.16
COLUMNS = [(12, 0.02), (16, 0.02), (32, 0.02), (64, 0.02), (128, 0.02), (12, 1e-3), (12, 1e-4), (12, 1e-5)]


def drives(height: int, speed: float) -> dict[str, str]:
    """The part of a case that gives this top speed."""
    gradient = 8 * VISCOSITY * speed / height**2
    ring = "[boundary]\nleft = 'periodic'\nright = 'periodic'\n"
    outlet = "[boundary]\nright = 'pressure'\n"
    return {
        "an inlet": f"{outlet}left = {{ type = 'flow_rate', flow_rate = {2 / 3 * speed * height} }}",
        "two pressures": f"{outlet}left = {{ type = 'pressure', pressure = {2 * height * gradient} }}",
        "a moving wall": f"{ring}top = {{ type = 'wall', velocity = [{speed}, 0] }}",
        "a force": f"{ring}[flow]\nacceleration = [{gradient}, 0]",
    }


def measure(runner: Runner, height: int, drive: str, precision: str) -> tuple[float, float]:
    """The speed in the middle, and the pressure drop over the middle half."""
    probes = ", ".join(f"{{ at = [{share * height}, {height / 2}] }}" for share in (0.5, 1, 1.5))
    case = runner.folder.with_suffix(".toml")
    case.write_text(
        f"probe = [{probes}]\n"
        f"geometry = {{ size = [{2 * height}, {height}], cell = 1 }}\n"
        f"fluid = {{ density = 1, viscosity = '{VISCOSITY} m^2/s' }}\n"
        f"time = {{ step = 1, steps = {round(2 * height**2 / VISCOSITY)} }}\n"
        f"output.frames = 0\n{drive}\n",
        encoding="utf-8",
    )
    before, middle, after = runner.command("run", case, "--precision", precision).flow["probes"]
    return middle["velocity"][0], before["pressure"] - after["pressure"]


def main() -> None:
    rows: dict[str, list[str]] = {"H²/ν": [], "U": []}
    with tempfile.TemporaryDirectory() as folder:
        runner = Runner(Path(sys.argv[1]), Path(folder, "channel"))
        for height, speed in COLUMNS:
            rows["H²/ν"].append(f"{height**2 / VISCOSITY:,.0f}")
            rows["U"].append(f"{speed:g}")
            for name, drive in drives(height, speed).items():
                half, single = (measure(runner, height, drive, precision) for precision in ("half", "single"))
                rows.setdefault(name, []).append(f"{half[0] / single[0] - 1:+.2%}")
                if name == "an inlet":
                    rows.setdefault("… its pressure drop", []).append(f"{half[1] / single[1] - 1:+.2%}")
    for name, errors in rows.items():
        print(f"| {' | '.join([name, *errors])} |")


if __name__ == "__main__":
    main()
