"""The permeability of overlapping grains against their porosity, beside Kozeny and Carman's estimate."""

import numpy as np

import tailrace as tr

size, radius = 64, 6  # in voxels of 5 um
z, y, x = np.ogrid[:size, :size, :size]
random = np.random.default_rng(1)
pore = np.ones((size, size, size), bool)

print("porosity  permeability (m^2)  Kozeny-Carman")
for porosity in (0.7, 0.6, 0.5, 0.4, 0.3):
    while pore.mean() > porosity:
        offsets = ((axis - random.uniform(0, size)) % size - size / 2 for axis in (x, y, z))
        pore &= sum(offset**2 for offset in offsets) > radius**2
    result = tr.pores(pore, voxel="5 um", axes="x", measure="permeability", periodic=True, quiet=True)
    rock = result.summary["pores"]
    estimate = rock["porosity"] ** 3 / (5 * rock["specific_surface"] ** 2)
    print(f"{rock['porosity']:8.3f}  {rock['x']['permeability']:18.3e}  {estimate:13.3e}")
