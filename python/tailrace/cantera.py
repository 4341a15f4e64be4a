"""Real chemistry for a SpeciesSolver, from a Cantera mechanism. It needs `pip install cantera`."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from ._arrays import ArrayLike, spread
from ._errors import ConvergenceError, InputError
from ._mesh import Reals
from ._scalars import Quantity, seconds
from ._species_solver import SpeciesSolver

try:
    import cantera as _cantera
except ImportError as _error:
    raise ImportError("tailrace.cantera needs Cantera; run: pip install cantera") from _error

__all__ = ["Chemistry"]


class Chemistry:
    """Gives a solver the density, ρD, enthalpies and reaction sources of an ideal gas, cell by cell.

        chemistry = Chemistry("h2o2.yaml")
        solver = SpeciesSolver(mesh, chemistry.names, flux, inert="N2")
        for _ in range(steps):
            chemistry.feed(solver, temperature, pressure, time=1e-6)
            solver.step(time=1e-6)

    `mechanism` is a file that Cantera can find, or a `cantera.Solution`, which is copied. The ρD are mixture-averaged,
    for gradients of mass fraction; with `unity_lewis` they are all λ/cp.
    """

    names: list[str]
    """Of the species, in the order that the solver must have."""

    def __init__(self, mechanism: str | os.PathLike[str] | _cantera.Solution, *, unity_lewis: bool = False) -> None:
        try:
            given = mechanism if isinstance(mechanism, _cantera.Solution) else _cantera.Solution(os.fspath(mechanism))
            if given.thermo_model != "ideal-gas":
                raise InputError(f"mechanism: its phase is {given.thermo_model}; give an ideal gas")
            self._gas: Any = _cantera.Solution(
                thermo="ideal-gas",
                kinetics="gas",
                transport_model="mixture-averaged",
                species=given.species(),
                reactions=given.reactions(),
            )
        except _cantera.CanteraError as error:
            raise InputError(
                f"mechanism: {_reason(error)}; give a file that Cantera can read, with transport data"
            ) from None
        for index in range(given.n_reactions):
            self._gas.set_multiplier(given.multiplier(index), index)
        self.names, self._unity_lewis = list(self._gas.species_names), unity_lewis
        self._reactor: Any = _cantera.IdealGasConstPressureReactor(self._gas, energy="off", clone=False)
        self._network = _cantera.ReactorNet([self._reactor])
        self._network.rtol, self._network.atol = 1e-7, 1e-14

    def feed(
        self,
        solver: SpeciesSolver,
        temperature: ArrayLike,
        pressure: ArrayLike = 101325,
        *,
        time: Quantity | None = None,
    ) -> Reals:
        """Sets the solver's properties from its present mass fractions, at these kelvins and pascals in each cell.

        `time` is the length of the step that is to follow, and the solver goes no further on these sources. Each cell
        reacts for that long at its own temperature and pressure, and its change becomes the source, so stiff chemistry
        cannot upset the step. Without `time` nothing reacts. Returns the heat that this releases, in W/m³.
        """
        if solver.names != self.names or solver.inert is None:
            raise InputError("solver: it is not of this mixture; make it with this chemistry's names, and an inert one")
        time = None if time is None else seconds(time, "time")
        if time is not None and time <= 0:
            raise InputError(f"time: {time} is no step; give seconds above 0, or leave it out")
        shape = (solver.mesh.cells,)
        kelvins = spread(temperature, shape, "temperature", "one for each cell")
        pascals = spread(pressure, shape, "pressure", "one for each cell")
        if min(kelvins.min(), pascals.min()) <= 0:
            raise InputError("a temperature or a pressure is not positive; give kelvins and absolute pascals")

        gas, fractions = self._gas, solver.values
        density, alpha = np.empty(shape), np.empty(shape)
        diffusivity, enthalpy, source = np.zeros((3, *fractions.shape))
        for cell, state in enumerate(zip(kelvins, pascals, fractions, strict=True)):
            gas.TPY = state
            density[cell], alpha[cell] = gas.density, gas.thermal_conductivity / gas.cp_mass
            diffusivity[cell] = alpha[cell] if self._unity_lewis else gas.density * gas.mix_diff_coeffs_mass
            enthalpy[cell] = gas.partial_molar_enthalpies
            if time is not None:
                source[cell] = density[cell] * self._change(cell, time) / time
        # Cantera gives 0 for a species that is alone, and so has nothing to diffuse through.
        diffusivity = np.where(diffusivity > 0, diffusivity, alpha[:, None])
        enthalpy /= gas.molecular_weights
        solver.set(
            density=density,
            start_density=density,
            diffusivity=diffusivity,
            thermal_diffusivity=alpha,
            enthalpy=enthalpy,
            source=source,
        )
        solver._source_lasts = time or np.inf
        return np.asarray(-(enthalpy * source).sum(axis=1))

    def _change(self, cell: int, time: float) -> Reals:
        """In the mass fractions, from the gas's present state."""
        before = self._gas.Y
        try:
            self._reactor.syncState()
            self._network.initial_time = 0
            self._network.advance(time)
        except _cantera.CanteraError as error:
            raise ConvergenceError(f"the reactions of cell {cell} failed: {_reason(error)}; shorten the step") from None
        return np.asarray(self._gas.Y - before)


def _reason(error: Exception) -> str:
    """Cantera's message in one line, without its frame of stars."""
    return " ".join(word for word in str(error).split() if word.strip("*")).rstrip(".")
