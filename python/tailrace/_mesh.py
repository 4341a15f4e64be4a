from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import ArrayLike, finite, on_host, spread
from ._console import warn
from ._errors import InputError
from ._scalars import Quantity, meters

Reals: TypeAlias = NDArray[np.float64]
_Array = TypeVar("_Array", bound=NDArray[Any])

_KINDS = ["plain", "empty", "wedge", "symmetry"]  # as mesh::Patch::Kind, which has cyclic next
_SIDES = {"x": ("left", "right"), "y": ("bottom", "top"), "z": ("back", "front")}


def require_among(word: object, choices: Collection[str], name: str) -> int:
    """The place of `word` among the choices."""
    if word not in choices:
        raise InputError(f'{name}: "{word}" is unknown; choose {", ".join(choices)}')
    return list(choices).index(str(word))


def _indices(value: ArrayLike, name: str) -> NDArray[np.int32]:
    array = on_host(value, name)
    if array.ndim != 1 or (array.size > 0 and (array.dtype.kind not in "iu" or not abs(array).max() < 2**31)):
        raise InputError(f"{name}: this is no list of indices; give whole numbers under 2**31")
    return array.astype(np.int32)


def _frozen(array: _Array) -> _Array:
    array.flags.writeable = False
    return array


class Mesh:
    """Polyhedral cells, given by their faces as in OpenFOAM. `box` and `from_edges` make simple ones.

    `points` is [n, 3], in metres. `faces` has the indices of each face's points, anticlockwise as seen from outside
    its `owner` cell. The inner faces come first, and `neighbor` has their other cells. `patches` then gives the name
    and the number of each run of faces on the boundary. `types` may make some of those "empty", "wedge" or "symmetry",
    and `periodic` joins pairs of them, face by face.
    """

    __module__ = "tailrace"

    cells: int
    """Their number."""
    owner: NDArray[np.int32]
    neighbor: NDArray[np.int32]
    patches: dict[str, slice]
    """Where the faces of each lie among all faces."""

    def __init__(
        self,
        points: ArrayLike,
        faces: ArrayLike,
        owner: ArrayLike,
        neighbor: ArrayLike,
        patches: Mapping[str, int],
        *,
        types: Mapping[str, Literal["empty", "wedge", "symmetry"]] | None = None,
        periodic: Sequence[tuple[str, str]] = (),
    ) -> None:
        coordinates = finite(points, "points")
        if coordinates.ndim != 2 or coordinates.shape[1] != 3:
            raise InputError(f"points: the shape {coordinates.shape} does not fit; give [n, 3]")
        alike = isinstance(faces, np.ndarray) and faces.ndim == 2
        sizes = np.full(len(faces), faces.shape[1]) if alike else [len(face) for face in faces]
        corners = _indices(faces.ravel() if alike else [point for face in faces for point in face], "faces")
        starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
        self.owner, self.neighbor = _frozen(_indices(owner, "owner")), _frozen(_indices(neighbor, "neighbor"))

        kinds = {name: (0, -1) for name in patches}
        for name, kind in (types or {}).items():
            require_among(name, patches, "types")
            kinds[name] = require_among(kind, _KINDS, "types"), -1
        for name, partner in [*periodic, *((b, a) for a, b in periodic)]:
            if kinds.get(name, (0,))[0] != 0:
                raise InputError(f"periodic: {name} has a type or a partner already; name it once")
            kinds[name] = len(_KINDS), require_among(partner, patches, "periodic")
        rows = [(name, int(size), *kinds[name]) for name, size in patches.items()]
        self._core = _core.Mesh(coordinates, starts, corners, self.owner, self.neighbor, rows)
        self._plain_patches = [name for name in patches if kinds[name][0] == 0]

        self.cells = len(self.volumes)
        ends = len(self.neighbor) + np.cumsum(list(patches.values()))
        self.patches = {
            name: slice(int(end - patches[name]), int(end)) for name, end in zip(patches, ends, strict=True)
        }
        if folded := self._core.folded_cells():
            warn(f"the centre of cell {folded[0]} lies outside one of its faces ({len(folded)} such cells in all)")

    @classmethod
    def box(cls, cells: int | Sequence[int], size: Quantity | Sequence[Quantity] = 1.0, *, periodic: str = "") -> Mesh:
        """Equal hexahedra from the origin on, as `from_edges` makes them. `cells` and `size` have x first."""
        counts = _indices(np.atleast_1d(cells), "cells")
        if not 1 <= len(counts) <= 3 or counts.min() < 1:
            raise InputError("cells: this is no box; give one to three numbers from 1 on")
        sizes = [meters(each, "size") for each in np.atleast_1d(np.asarray(size, object))]
        counts = np.append(counts, [1] * (min(len(sizes), 3) - len(counts))).astype(np.int32)
        lengths = spread(sizes, counts.shape, "size", "a length for each axis")
        if lengths.min() <= 0:
            raise InputError("size: a length is not positive; give metres above 0")
        return cls.from_edges(
            *(np.linspace(0, a, n + 1) for a, n in zip(lengths, counts, strict=True)), periodic=periodic
        )

    @classmethod
    def from_edges(cls, x: ArrayLike, y: ArrayLike = (0, 1), z: ArrayLike = (0, 1), *, periodic: str = "") -> Mesh:
        """Hexahedra between rising coordinates, with x varying fastest. An axis that is left out is 1 m thick.

        The patches are left, right, bottom, top, back and front. `periodic` names axes, such as "xy".
        """
        edges = [finite(given, name) for name, given in zip("xyz", (x, y, z), strict=True)]
        for name, along in zip("xyz", edges, strict=True):
            if along.ndim != 1 or len(along) < 2 or np.diff(along).min() <= 0:
                raise InputError(f"{name}: these are no edges of cells; give two or more rising coordinates")
        if math.prod(map(len, edges)) > 1.5e8:
            raise InputError("the box has over 150 million corners; give fewer cells")
        for axis in periodic:
            require_among(axis, list(_SIDES), "periodic")
        points = np.stack(np.meshgrid(*edges[::-1], indexing="ij")[::-1], axis=-1).reshape(-1, 3)
        faces = _core.box_faces([len(along) - 1 for along in edges])
        return cls(points, *faces, periodic=[_SIDES[axis] for axis in periodic])

    @cached_property
    def volumes(self) -> Reals:
        """Of the cells."""
        return _frozen(self._core.volumes())

    @cached_property
    def centers(self) -> Reals:
        """Of the cells, as [cell, 3]."""
        return _frozen(self._core.centers())

    @cached_property
    def face_centers(self) -> Reals:
        """As [face, 3]."""
        return _frozen(self._core.face_centers())

    @cached_property
    def areas(self) -> Reals:
        """Of the faces, as vectors [face, 3] that point out of their owners."""
        return _frozen(self._core.areas())

    def flux(self, vectors: ArrayLike) -> Reals:
        """The flux through every face of one vector, or of one in each cell. For a mass flux, give ρu."""
        return self._core.flux_of(self._with_boundary(vectors, (3,), "vectors"))

    def _with_boundary(self, value: ArrayLike, rest: tuple[int, ...], name: str) -> Reals:
        """Rows for the cells and then the faces of the boundary, which unless they are given are their cells'."""
        array, beside = finite(value, name), self.owner[len(self.neighbor) :]
        if array.shape == (self.cells + len(beside), *rest):
            return array
        array = spread(array, (self.cells, *rest), name, "with a row for each cell, or one row for all")
        return np.concatenate([array, array[beside]])

    def __repr__(self) -> str:
        return f"<tailrace.Mesh of {self.cells} cells, with the patches {', '.join(self.patches)}>"
