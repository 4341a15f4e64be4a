"""Small inputs that tests of the text readers change."""

import shutil
from pathlib import Path

from running import SOURCE

DRY = ["--dry-run", "--out", "out"]

CHANNEL = """[geometry]
size = ["40 µm", "20 µm"]
cell = "2.5 µm"
[fluid]
density = "1000 kg/m^3"
viscosity = "1e-6 m^2/s"
[boundary]
left = { type = "velocity", velocity = ["1e7*y*(2e-5 - y)", 0] }
right = "pressure"
[time]
steps = 2
[output]
frames = 0
"""


def titration(name="case"):
    """A copy of the example that ends after two steps."""
    case = Path(name)
    for part in ("0", "constant", "system"):
        shutil.copytree(SOURCE / "examples/titration" / part, case / part)
    control = case / "system/controlDict"
    control.write_text(control.read_text().replace("endTime 8", "endTime 0.1"))
    return case
