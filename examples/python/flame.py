"""The species of a premixed hydrogen flame, from its temperature and mass flux alone, beside Cantera's own."""

import cantera as ct
import numpy as np

import tailrace as tr
from tailrace.cantera import Chemistry

gas = ct.Solution("h2o2.yaml")
gas.TPX = 300, ct.one_atm, "H2:2, O2:1, N2:3.76"
fresh = gas.Y
flame = ct.FreeFlame(gas, width=0.01)
flame.flux_gradient_basis = "mass"
flame.set_refine_criteria(ratio=3, slope=0.03, curve=0.06)
flame.solve(loglevel=0, auto=True)

# From 1.2 mm before the front to 2.5 mm behind it, with the smallest cells in it.
front = flame.grid[np.gradient(flame.T, flame.grid).argmax()]
mesh = tr.Mesh.from_edges(front + 2e-4 * np.sinh(np.linspace(-2.5, 3.2, 101)))
x = mesh.centers[:, 0]
temperature = np.interp(x, flame.grid, flame.T)
flux = mesh.flux([flame.density[0] * flame.velocity[0], 0, 0])

majors = ["H2", "O2", "H2O"]
print("diffusion         ", *(f"{name:>6}" for name in majors), "  |sum - 1|   (worst errors, in % of the peaks)")
for label, unity_lewis in (("mixture-averaged", False), ("unity-Lewis", True)):
    chemistry = Chemistry(gas, unity_lewis=unity_lewis)
    solver = tr.SpeciesSolver(mesh, chemistry.names, flux, inert="N2")
    solver.set(values=fresh)
    solver.set_boundary("left", "fixed", fresh)
    # Long steps carry the start away. Short ones then remove the error of reacting and moving in turn.
    for step in [2e-5] * 60 + [4e-6] * 60 + [1e-6] * 100 + [2.5e-7] * 100:
        chemistry.feed(solver, temperature, ct.one_atm, time=step)
        solver.step(time=step)

    expected = {name: flame.Y[gas.species_index(name)] for name in majors}
    errors = [abs(solver[name] - np.interp(x, flame.grid, y)).max() / y.max() for name, y in expected.items()]
    imbalance = abs(solver.values.sum(axis=1) - 1).max()
    print(f"{label:18}", *(f"{100 * error:6.2f}" for error in errors), f"{imbalance:11.1e}")
