from __future__ import annotations

import math
import threading
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

import numpy as np

from . import _core
from ._arrays import ArrayLike, finite, spread
from ._errors import ConvergenceError, InputError
from ._mesh import Mesh, Reals, require_among
from ._scalars import Quantity, seconds

BySpecies: TypeAlias = ArrayLike | Mapping[str, ArrayLike]

# Numbered as the enumerations of species/settings.hpp are; a convection has a kind and a place in Limiters.
_TIMES = ["euler", "backward", "steady"]
_CONVECTIONS = {
    "upwind": (0, 0),
    "linear": (1, 0),
    "linear_upwind": (2, 0),
    "limited_linear": (3, 0),
    "van_leer": (3, 1),
}
_CONDITIONS = ["gradient", "fixed", "inlet_outlet"]


def _require_sign(values: Reals, name: str, *, zero: bool = True) -> Reals:
    if values.min() < 0 or (values.min() == 0 and not zero):
        raise InputError(f"{name}: it holds {values.min():g}; give values {'from 0 on' if zero else 'above 0'}")
    return values


class SpeciesSolver:
    """Implicit transport of species on a Mesh, in SI units: d(ρY)/dt + div(φY) = div(ρD grad Y) + S.

    With an `inert` species they are the mass fractions of a mixture: a correction flux makes diffusion conserve mass,
    and the inert one is what the others leave. Without one they are independent scalars. `flux` is φ through every
    face, in kg/s. With `continuity`, each step finds its final density from that flux.

    Every field starts at 0, but the density and the inert species at 1, and every patch with no gradient.
    `tailrace.cantera.Chemistry` supplies the properties and the sources of a mechanism.
    """

    __module__ = "tailrace"

    mesh: Mesh
    names: list[str]
    inert: str | None
    time: float
    """The seconds that have been stepped."""

    def __init__(
        self,
        mesh: Mesh,
        names: Sequence[str],
        flux: ArrayLike = 0,
        *,
        inert: str | None = None,
        scheme: Literal["euler", "backward", "steady"] = "euler",
        convection: Literal["upwind", "linear", "linear_upwind", "limited_linear", "van_leer"] = "limited_linear",
        continuity: bool = False,
        tolerance: float = 1e-9,
        device: str = "auto",
        threads: int | None = None,
    ) -> None:
        self.mesh, self.names, self.inert, self.time = (
            mesh,
            [names] if isinstance(names, str) else list(names),
            inert,
            0,
        )
        if len(set(self.names)) != len(self.names):
            raise InputError("names: one is there twice; give each species its own")
        if not 0 < tolerance < 1:
            raise InputError(f"tolerance: {tolerance} is out of range; give a value between 0 and 1, such as 1e-9")
        require_among(convection, _CONVECTIONS, "convection")
        self._steady, self._lock = scheme == "steady", threading.RLock()
        self._core = _core.SpeciesSolver(
            mesh._core,
            len(self.names),
            -1 if inert is None else require_among(inert, self.names, "inert"),
            self._faces(flux),
            require_among(scheme, _TIMES, "scheme"),
            *_CONVECTIONS[convection],
            continuity,
            tolerance,
            device,
            threads or 0,
        )
        self._kinds = np.zeros((len(self.names), len(mesh.owner) - len(mesh.neighbor)), np.int32)
        self._given = np.zeros(self._kinds.shape)
        self._source_lasts = math.inf  # seconds; what Chemistry.feed gives would in time take more than there is
        self.set(values={})

    def set(
        self,
        *,
        values: BySpecies = None,
        source: BySpecies = None,
        diffusivity: BySpecies = None,
        enthalpy: BySpecies = None,
        flux: ArrayLike = None,
        density: ArrayLike = None,
        start_density: ArrayLike = None,
        thermal_diffusivity: ArrayLike = None,
        turbulent_viscosity: ArrayLike = None,
    ) -> None:
        """Replaces fields, before the first step or between any two.

        The first four are [cell, species], whatever broadcasts to that, or a dict by species in which those left out
        are 0, or in `values` the inert one is the rest. `source` is in kg/(m³ s), and the inert species takes none.
        `diffusivity` is ρD, and `enthalpy` is in J/kg. `density` is that at the end of the next step. `start_density`
        replaces that at its start, which is otherwise what the last step left. `thermal_diffusivity` is λ/cp, and
        `turbulent_viscosity` adds to each ρD.

        The diffusivities, enthalpies and viscosity may have further rows, for the faces of the boundary; else each of
        those takes its cell's. If it raises InputError, nothing has changed.
        """
        core, mesh = self._core, self.mesh
        if self.inert is None and (enthalpy is not None or thermal_diffusivity is not None):
            raise InputError("enthalpy and thermal_diffusivity are those of a mixture; name an inert species")
        by_species = {}
        if values is not None:
            by_species["values"] = self._fractions(values, mesh.cells, "values")
        if source is not None:
            by_species["source"] = self._columns(source, mesh.cells, "source")
        if diffusivity is not None:
            by_species["diffusivity"] = _require_sign(self._property(diffusivity, "diffusivity"), "diffusivity")
        if enthalpy is not None:
            by_species["enthalpy"] = self._property(enthalpy, "enthalpy")

        single = {} if flux is None else {"flux": self._faces(flux)}
        for name, given in (("start_density", start_density), ("density", density)):
            if given is not None:
                single[name] = _require_sign(spread(given, (mesh.cells,), name, "one for each cell"), name, zero=False)
        for name, given in (("thermal_diffusivity", thermal_diffusivity), ("turbulent_viscosity", turbulent_viscosity)):
            if given is not None:
                single[name] = _require_sign(mesh._with_boundary(given, (), name), name)

        with self._lock:
            if source is not None:
                self._source_lasts = math.inf
            for name, array in single.items():
                getattr(core, "set_" + name)(array)
            for name, table in by_species.items():
                for index, species in enumerate(self.names):
                    if name != "source" or species != self.inert:
                        getattr(core, "set_" + name)(index, np.ascontiguousarray(table[:, index]))

    def set_boundary(
        self, patch: str, kind: Literal["fixed", "gradient", "inlet_outlet"], values: BySpecies = 0
    ) -> None:
        """Gives a patch fixed `values`, those as its outward gradient, or those only where the flux enters.

        `values` is [face, species], whatever broadcasts to that, or a dict by species, as for `set`.
        """
        require_among(patch, self.mesh._plain_patches, "patch")
        code, inner = require_among(kind, _CONDITIONS, "kind"), len(self.mesh.neighbor)
        faces = slice(self.mesh.patches[patch].start - inner, self.mesh.patches[patch].stop - inner)
        given = (self._columns if kind == "gradient" else self._fractions)(values, faces.stop - faces.start, "values")
        with self._lock:
            self._kinds[:, faces], self._given[:, faces] = code, given.T
            for index in range(len(self.names)):
                self._core.set_conditions(index, self._kinds[index], self._given[index])

    def step(self, *, time: Quantity | None = None) -> float:
        """Makes one step that is `time` long, or one iteration towards the steady state.

        Returns the highest residual before the solve, in OpenFOAM's norm, which falls as the species settle.
        Raises ConvergenceError if the solve misses its tolerance.
        """
        time = None if time is None else seconds(time, "time")
        if self._steady != (time is None) or (time is not None and time <= 0):
            raise InputError("time: give the seconds of the step, above 0; or for the steady scheme leave it out")
        with self._lock:
            if time is not None and time > 1.000001 * self._source_lasts:
                raise InputError(
                    f"time: the reactions' sources hold for {self._source_lasts:.3g} s more, not {time:g} s; "
                    "feed the solver before each step, with the same time"
                )
            converged, sound, figures = self._core.advance(time or 1)
            self._source_lasts = max(self._source_lasts - (time or 0), 0)
            self.time += time or 0
        if not sound:
            raise ConvergenceError(f'diverged at time {self.time:g}; shorten the step, or use convection="upwind"')
        if not converged:
            worst = int(figures[:, 1].argmax())
            _, residual, iterations = figures[worst]
            raise ConvergenceError(
                f"not converged: at time {self.time:g}, the residual of {self.names[worst]} was {residual:.3g} "
                f"after {iterations:g} iterations; shorten the step, or raise the tolerance"
            )
        return float(figures[:, 0].max())

    @property
    def values(self) -> Reals:
        """A copy of all species, as [cell, species]."""
        with self._lock:
            return np.stack([self[name] for name in self.names], axis=1)

    def __getitem__(self, name: str) -> Reals:
        """A copy of one species in each cell."""
        with self._lock:
            return self._core.values(require_among(name, self.names, "species"))[: self.mesh.cells]

    def boundary_values(self, patch: str) -> Reals:
        """On the faces of a patch, as [face, species]."""
        require_among(patch, self.mesh._plain_patches, "patch")
        faces, shift = self.mesh.patches[patch], self.mesh.cells - len(self.mesh.neighbor)
        with self._lock:
            columns = [self._core.values(index) for index in range(len(self.names))]
        return np.stack([column[faces.start + shift : faces.stop + shift] for column in columns], axis=1)

    @property
    def density(self) -> Reals:
        """In each cell, as the last step left it."""
        with self._lock:
            return self._core.density()

    def energy_terms(self) -> dict[str, Reals]:
        """What an energy equation needs of a mixture, in each cell, from the values with which the last step began.

        `diffusive_flux` is J = Σ ρD grad Y, `enthalpy_flux` is Σ h ρD grad Y - (Σ h Y) J, and `heating` is
        Σ div(α h grad Y). DeepFlame calls them sumYDiffError, hDiffCorrFlux and diffAlphaD.
        """
        with self._lock:
            terms = [term[: self.mesh.cells] for term in self._core.mixture_fluxes()]
        return dict(zip(("diffusive_flux", "enthalpy_flux", "heating"), terms, strict=True))

    def __repr__(self) -> str:
        return (
            f"<tailrace.SpeciesSolver of {len(self.names)} species in {self.mesh.cells} cells on {self._core.device}>"
        )

    def _faces(self, flux: ArrayLike) -> Reals:
        if finite(flux, "flux").ndim == 0 and flux != 0:
            raise InputError("flux: one number has no direction; give a value for each face, as Mesh.flux makes them")
        return spread(flux, self.mesh.owner.shape, "flux", "one for each face, as Mesh.flux makes them")

    def _columns(self, given: BySpecies, rows: int, name: str) -> Reals:
        if not isinstance(given, Mapping):
            return spread(given, (rows, len(self.names)), name, "with a column for each species")
        table = np.zeros((rows, len(self.names)))
        for species, column in given.items():
            table[:, require_among(species, self.names, name)] = spread(column, (rows,), name, f"for {species}")
        return table

    def _property(self, given: BySpecies, name: str) -> Reals:
        if not isinstance(given, Mapping):
            return self.mesh._with_boundary(given, (len(self.names),), name)
        columns = {species: self.mesh._with_boundary(column, (), name) for species, column in given.items()}
        return self._columns(columns, self.mesh.cells + self._kinds.shape[1], name)

    def _fractions(self, given: BySpecies, rows: int, name: str) -> Reals:
        table = self._columns(given, rows, name)
        if self.inert is None or rows == 0:
            return table
        if isinstance(given, Mapping) and self.inert not in given:
            table[:, self.names.index(self.inert)] = np.maximum(1 - table.sum(axis=1), 0)
        sums = table.sum(axis=1)
        worst = int(abs(sums - 1).argmax())
        if abs(sums[worst] - 1) > 1e-3:
            raise InputError(f"{name}: the mass fractions of row {worst} add up to {sums[worst]:.6g}; make that 1")
        return table
