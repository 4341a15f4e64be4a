"""Draws docs/flow3d.png from the table of 3D rates on a GPU in docs/performance.md."""

import itertools
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).resolve().parent.parent / "docs"
HEADING = "| 512³ | Card | Tailrace | Copy limit | × copy limit | FluidX3D | × FluidX3D | Bytes a cell |"
BARS = {"Tailrace": "#1b6ca8", "FluidX3D": "#e08a1e", "Copy limit": "#b5b5b5"}


def cells(line: str) -> list[str]:
    return [cell.strip(" ").replace("`", "") for cell in line.split("|")[1:-1]]


def main() -> None:
    lines = (DOCS / "performance.md").read_text(encoding="utf-8").split("\n")
    table = itertools.takewhile(bool, lines[lines.index(HEADING) + 2 :])
    rows = [row for line in table if (row := dict(zip(cells(HEADING), cells(line), strict=True)))["FluidX3D"]]
    figure = Figure(figsize=(7.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for k, (name, colour) in enumerate(BARS.items()):
        places = [i + 0.27 * (k - 1) for i in range(len(rows))]
        bars = axes.bar(places, [float(row[name]) for row in rows], 0.26, color=colour, label=name)
        axes.bar_label(bars, fmt="%.1f", fontsize=8)
    axes.set_xticks(range(len(rows)), [f"{row['512³']}\n{row['Card']}" for row in rows])
    axes.set_ylabel("billion cell updates a second")
    axes.set_title("A 512³ tunnel with a sphere, beside FluidX3D's empty box")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(DOCS / "flow3d.png", dpi=110)


if __name__ == "__main__":
    main()
