"""The lift and drag of an airfoil over its angles of attack."""

from pathlib import Path

import tailrace as tr

airfoil = Path(__file__).parent.parent / "naca2412.dat"

print("angle    lift    drag")
for angle in (-4, 0, 4, 8):
    flow = tr.tunnel(airfoil, reynolds=200, angle=angle, resolution=40, blockage="3%", quiet=True).summary["flow"]
    print(f"{angle:5} {flow['lift_coefficient']:7.3f} {flow['drag_coefficient']:7.3f}")
