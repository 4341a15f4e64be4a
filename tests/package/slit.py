"""The permeability of a slit, through an installed module and through its command."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np

import tailrace as tr

package = Path(tr.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").exists()
assert (package / "_core.pyi").exists()

voxels = np.zeros((20, 20, 20), bool)
voxels[:16] = True
found = tr.pores(voxels, voxel="1 um", axes="x", periodic=True).summary["pores"]["x"]["permeability"]
assert abs(found / (0.8 * 16e-6**2 / 12) - 1) < 0.01, found

np.save("slit.npy", voxels)
words = ["pores", "slit.npy", "--voxel", "1um", "--axes", "x", "--periodic", "--json", "--overwrite"]
summary = json.loads(subprocess.check_output([Path(sys.prefix) / "bin/tailrace", *words]))
assert summary["pores"]["x"]["permeability"] == found
assert summary["version"] == tr.__version__
assert Path("slit.out/report.html").exists()

if "--self-contained" in sys.argv:
    # What the manylinux standard lets a wheel expect of any system.
    expected = (
        "ld-linux",
        "libc.",
        "libm.",
        "libdl.",
        "librt.",
        "libpthread.",
        "libstdc++.",
        "libgcc_s.",
        "libz.",
        "linux-vdso",
    )
    for line in subprocess.check_output(["ldd", tr._core.__file__], text=True).splitlines():
        assert sys.prefix in line or Path(line.split()[0]).name.startswith(expected), line
print(f"{found:.4g} m^2 on {tr.devices()[-1]}")
