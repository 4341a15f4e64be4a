"""The commands that solve something, as functions."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core, _options
from ._arrays import ArrayLike, like, on_gpu
from ._console import Console
from ._errors import ConvergenceError, InputError
from ._options import Case, Path
from ._request import Request, is_path
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _carry_out(request: Request, options: Mapping[str, Any], known: type, model: object = None) -> Result:
    """A solution comes back in the library of `model`, or else of an input that lies on a GPU."""
    _options.check_keywords(request.words[0], options, known)
    request.add_options(options)
    with Console(bool(options.get("quiet"))) as console:
        parts = _core.run(request.encoded(), request.files, console)
    result = Result(parts)
    if "poisson" in result.summary and "solution" in result.fields:
        model = next(filter(on_gpu, request.files.values()), model)
        result.fields["solution"] = like(model, result.fields["solution"])
    if parts["status"] == "ok":
        return result
    error = (InputError if parts["status"] == "refused" else ConvergenceError)(parts["failure"])
    error.result = result
    try:
        raise error
    finally:
        del error  # or else its traceback would hold this frame, and the frame the fields, until a collection


def tunnel(body: Path | ArrayLike, **options: Unpack[_options.TunnelOptions]) -> Result:
    """Puts a body in a wind tunnel, as `tailrace tunnel` does. The stream comes from the left.

        tunnel("wing.png", reynolds=1000, angle=5).summary["flow"]["lift_coefficient"]

    `body` is a drawing, an airfoil or an STL; or an array that is a picture (row 0 on top, dark is solid), a mask of
    0 and 1, the [n, 2] points of an outline, or [n, 3, 3] triangles.

    Give `reynolds`, or else `length`, `speed` and `fluid`. `resolution` is in cells along the body, `angle` in
    degrees nose up, and `probe` a list of points. The run ends once the forces have settled, or at `steps` or `time`.
    Further options: `blockage`, `rotate`, `threshold`, `invert`, `classic`, `collision`, `frames`, `checkpoint_every`.

    `device`, `threads`, `precision`, `quiet` and `dry_run` are as on the command line. Nothing is written unless `out`
    names a folder, to which `overwrite` and `resume` refer.

    Raises InputError, or ConvergenceError with the figures so far in its `result`.
    """
    request = Request("tunnel")
    request.words.append(request.name_of_shape(body, "body"))
    return _carry_out(request, options, _options.TunnelOptions)


def mixer(chip: Path | ArrayLike, **options: Unpack[_options.MixerOptions]) -> Result:
    """Finds the pressure drop, mixing and residence times of a chip, as `tailrace mixer` does.

        mixer(mask, pixel="5 um", depth="50 um", inlet=["left1:0.5uL/min:dye=1", "left2:0.5uL/min"])

    `chip` is a mask or an STL; or an array that is a picture (row 0 on top, light or True is the channel), or
    [n, 3, 3] triangles. A picture needs `pixel` and `depth`, and triangles take `unit`.

    `inlet`, `outlet`, `diffusivity`, `reaction` and `wall_reaction` take one value, a list or a dict, such as
    `diffusivity={"dye": 4e-10}`. Further options: `fluid`, `viscosity`, `density`, `model`, `cell`, `threshold`,
    `invert`, `particles`, `seed`, `time`, `frames`, `max_steps`, `fields`.

    `device`, `threads`, `precision`, `quiet` and `dry_run` are as on the command line. Nothing is written unless `out`
    names a folder, to which `overwrite` refers.

    Raises InputError, or ConvergenceError with the figures so far in its `result`.
    """
    request = Request("mixer")
    request.words.append(request.name_of_shape(chip, "chip"))
    return _carry_out(request, options, _options.MixerOptions)


def pores(scan: Path | ArrayLike, *more: Path | ArrayLike, **options: Unpack[_options.PoresOptions]) -> Result:
    """Measures the porosity, tortuosity, permeability and dispersion of scans, as `tailrace pores` does.

        pores(array, voxel="5.3 um", pore=255).summary["pores"]["x"]["permeability"]

    A scan is a file, a folder of slices, or an array [z, y, x] or [y, x], in cubes whose edge is `voxel`. `pore` names
    the values that are pore: one, a list, or a range such as "0:89". `axes` and `measure` say what to find.

    The field "velocity" is that of the first axis, and "y/velocity" that along y. Setting `fields` to False saves
    their memory. Further options: `periodic`, `phase`, `shape`, `crop`, `smooth`, `diffusivity`, `peclet`,
    `particles`, `seed`, `tolerance`, `max_steps`.

    `device`, `threads`, `precision`, `quiet` and `dry_run` are as on the command line. Nothing is written unless `out`
    names a folder, to which `overwrite` refers.

    Raises InputError, or ConvergenceError with the figures so far in its `result`.
    """
    request = Request("pores")
    several = isinstance(scan, list | tuple) and scan and all(is_path(s) or getattr(s, "ndim", 0) == 3 for s in scan)
    scans: ArrayLike = scan if several else [scan]
    request.words += [request.name_of(each, "scan") for each in (*scans, *more)]
    return _carry_out(request, options, _options.PoresOptions)


def poisson(
    source: Path | ArrayLike = None,
    *,
    conductivity: Path | ArrayLike = None,
    fixed: Path | ArrayLike = None,
    **options: Unpack[_options.PoissonOptions],
) -> Result:
    """Solves -div(k grad u) = f, as `tailrace poisson` does.

        poisson(source=f, boundary={"all": "fixed:0"}, spacing=0.01).fields["solution"]

    `source` (default 0), `conductivity` (default 1) and `fixed` (NaN in free cells) are each a number, a file, or an
    array [y, x] or [z, y, x]. CuPy and PyTorch arrays stay on their GPU, and the solution is one of their kind.

    `boundary` gives sides their rules: "fixed:V", "flux:V", "robin:A,B,C" or "periodic". `spacing` and `shape` have x
    first. Further options: `smooth`, `threshold`, `method`, `tolerance`, `max_iterations`.

    `device`, `threads`, `precision`, `quiet` and `dry_run` are as on the command line. Nothing is written unless `out`
    names a folder, to which `overwrite` refers.

    Raises InputError, or ConvergenceError with the figures so far in its `result`.
    """
    request, model = Request("poisson"), None
    inputs: dict[str, ArrayLike] = {"fixed": fixed, "conductivity": conductivity, "source": source}
    for name, value in inputs.items():
        if getattr(value, "ndim", None) == 0:
            value = value.item()
        if value is not None and (is_path(value) or not np.isscalar(value)):
            model, value = (model if is_path(value) else value), request.name_of(value, name)
        request.add_options({name: value})
    return _carry_out(request, options, _options.PoissonOptions, model)


def species(case: Path, **options: Unpack[_options.SpeciesOptions]) -> Result:
    """Transports the species or the scalar of an OpenFOAM case, as `tailrace species` does.

    The fields are the last values of each species, and the `centers` and `volumes` of the cells. Time folders are
    written into the case only if `out` is given, which `terms` and `vtu` need. For a mesh of your own, or chemistry
    from Cantera, see SpeciesSolver.

    `device`, `threads`, `precision`, `quiet` and `dry_run` are as on the command line. Nothing is written unless `out`
    names a folder, to which `overwrite` and `resume` refer.

    Raises InputError, or ConvergenceError with the figures so far in its `result`.
    """
    if not is_path(case):
        raise InputError("case: this is no path; name the folder of an OpenFOAM case, or use SpeciesSolver")
    request = Request("species")
    request.words.append(request.name_of(case, "case"))
    return _carry_out(request, options, _options.SpeciesOptions)


def run(case: Case, **options: Unpack[_options.RunOptions]) -> Result:
    """Runs a case, as `tailrace run` does.

    `case` is the path of a case file, its text, or a dict of its tables. In a dict an array may stand wherever a file
    is named. `steps`, `time`, `collision`, `seed`, `frames` and `checkpoint_every` replace what the case says.

    `device`, `threads`, `precision`, `quiet` and `dry_run` are as on the command line. Nothing is written unless `out`
    names a folder, to which `overwrite` and `resume` refer.

    Raises InputError, or ConvergenceError with the figures so far in its `result`.
    """
    request = Request("run")
    request.words.append(request.name_of_case(case))
    return _carry_out(request, options, _options.RunOptions)
