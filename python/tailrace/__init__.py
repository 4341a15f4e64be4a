"""Flow, mixing and particles, from a drawing, a mask, a scan or an array.

    import tailrace as tr
    result = tr.pores(array, voxel="5.3 um", pore=255)
    result.summary["pores"]["x"]["permeability"]

The names here, and those of `tailrace.random` and `tailrace.cantera`, are public. All that begins with an underscore
is internal.
"""

from . import _core, random
from ._commands import mixer, poisson, pores, run, species, tunnel
from ._errors import ConvergenceError, Error, InputError, TailraceWarning
from ._mesh import Mesh
from ._result import Picture, Result
from ._simulation import Simulation
from ._species_solver import SpeciesSolver
from ._stencil import stencil

__version__: str = _core.version
__all__ = [
    "ConvergenceError",
    "Error",
    "InputError",
    "Mesh",
    "Picture",
    "Result",
    "Simulation",
    "SpeciesSolver",
    "TailraceWarning",
    "devices",
    "mixer",
    "poisson",
    "pores",
    "random",
    "run",
    "species",
    "stencil",
    "tunnel",
]


def devices() -> list[str]:
    """The values that `device` can take here besides "auto": "cpu", and "cuda:N" for each usable GPU."""
    return _core.devices()
