"""The options that commands share. Each is the command line's, with _ for -."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Literal, TypeAlias, TypedDict

from ._arrays import ArrayLike
from ._scalars import Count, Number, Quantity

Path: TypeAlias = str | os.PathLike[str]
Case: TypeAlias = Path | Mapping[str, Any]


class MachineOptions(TypedDict, total=False):
    device: str
    threads: Count | None
    precision: Literal["half", "single", "double"] | None
    quiet: bool


class CommonOptions(MachineOptions, total=False):
    out: Path | None
    overwrite: bool
    dry_run: bool


class FlowOptions(CommonOptions, total=False):
    resume: bool
    collision: str | None
    steps: Count | None
    time: Quantity | None
    frames: Count | None
    checkpoint_every: Quantity | None


class BodyOptions(TypedDict, total=False):
    reynolds: Number | None
    length: Quantity | None
    speed: Quantity | None
    fluid: str | None
    resolution: Number | None
    angle: Quantity | None
    rotate: Sequence[Number] | None
    blockage: Quantity | None
    threshold: Number | None
    invert: bool
    classic: bool
    probe: ArrayLike


class SteppingOptions(MachineOptions, total=False):
    collision: str | None


class TunnelOptions(BodyOptions, FlowOptions):
    pass


class SteppedTunnelOptions(BodyOptions, SteppingOptions):
    pass


class RunOptions(FlowOptions, total=False):
    seed: Count | None


class MixerOptions(CommonOptions, total=False):
    pixel: Quantity | None
    depth: Quantity | None
    unit: str | None
    inlet: str | Sequence[str] | Mapping[str, Quantity] | None
    outlet: str | Sequence[str] | None
    diffusivity: Quantity | Sequence[Quantity] | Mapping[str, Quantity] | None
    reaction: str | Sequence[str] | Mapping[str, Quantity] | None
    wall_reaction: str | Sequence[str] | Mapping[str, Quantity] | None
    fluid: str | None
    viscosity: Quantity | None
    density: Quantity | None
    model: Literal["averaged", "3d"] | None
    cell: Quantity | None
    threshold: Number | None
    invert: bool
    particles: Count | None
    seed: Count | None
    time: Quantity | None
    frames: Count | None
    max_steps: Count | None
    fields: bool


class PoresOptions(CommonOptions, total=False):
    voxel: Quantity | None
    pore: Number | str | Sequence[Number] | None
    phase: str | Sequence[str] | Mapping[Any, Number] | None
    shape: str | Sequence[Count] | None
    crop: str | None
    smooth: Number | None
    axes: str | Sequence[str] | None
    measure: str | Sequence[str] | None
    periodic: bool
    diffusivity: Quantity | None
    peclet: Number | Sequence[Number] | None
    particles: Count | None
    seed: Count | None
    tolerance: Quantity | None
    max_steps: Count | None
    fields: bool


class PoissonOptions(CommonOptions, total=False):
    boundary: str | Sequence[str] | Mapping[str, str] | None
    spacing: Quantity | Sequence[Quantity] | None
    shape: str | Sequence[Count] | None
    smooth: Number | None
    threshold: Number | None
    method: Literal["multigrid", "jacobi", "red-black"] | None
    tolerance: Number | None
    max_iterations: Count | None


class SpeciesOptions(CommonOptions, total=False):
    resume: bool
    terms: bool
    vtu: bool


def check_keywords(function: str, given: Mapping[str, object], known: type) -> None:
    """Raises what Python would if the keys of the TypedDict `known` were the function's parameters."""
    names = sorted(known.__annotations__)
    for name in given:
        if name not in names:
            close = get_close_matches(name, names, n=1)
            remedy = f"did you mean {close[0]!r}?" if close else "choose from " + ", ".join(names)
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}; {remedy}")
