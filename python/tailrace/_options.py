"""The options that commands share. Each is the command line's, with _ for -."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, Literal, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
Quantity: TypeAlias = float | str
"""A number in SI units, or a text with a unit, such as "5 um"."""
Case: TypeAlias = Path | Mapping[str, Any]


class MachineOptions(TypedDict, total=False):
    device: str
    threads: int | None
    precision: Literal["half", "single", "double"] | None
    quiet: bool


class CommonOptions(MachineOptions, total=False):
    out: Path | None
    overwrite: bool
    dry_run: bool


class FlowOptions(CommonOptions, total=False):
    resume: bool
    collision: str | None
    steps: int | None
    time: Quantity | None
    frames: int | None
    checkpoint_every: Quantity | None


class BodyOptions(TypedDict, total=False):
    reynolds: float | None
    length: Quantity | None
    speed: Quantity | None
    fluid: str | None
    resolution: float | None
    angle: Quantity | None
    rotate: Sequence[float] | None
    blockage: Quantity | None
    threshold: float | None
    invert: bool
    classic: bool
    probe: Sequence[Any] | None


class SteppingOptions(MachineOptions, total=False):
    collision: str | None


class TunnelOptions(BodyOptions, FlowOptions):
    pass


class SteppedTunnelOptions(BodyOptions, SteppingOptions):
    pass


class RunOptions(FlowOptions, total=False):
    seed: int | None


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
    threshold: float | None
    invert: bool
    particles: int | None
    seed: int | None
    time: Quantity | None
    frames: int | None
    max_steps: int | None
    fields: bool


class PoresOptions(CommonOptions, total=False):
    voxel: Quantity | None
    pore: float | str | Sequence[float] | None
    phase: str | Sequence[str] | Mapping[Any, float] | None
    shape: str | Sequence[int] | None
    crop: str | None
    smooth: float | None
    axes: str | None
    measure: str | Sequence[str] | None
    periodic: bool
    diffusivity: Quantity | None
    peclet: float | Sequence[float] | None
    particles: int | None
    seed: int | None
    tolerance: Quantity | None
    max_steps: int | None
    fields: bool


class PoissonOptions(CommonOptions, total=False):
    boundary: str | Sequence[str] | Mapping[str, str] | None
    spacing: Quantity | Sequence[Quantity] | None
    shape: str | Sequence[int] | None
    smooth: float | None
    threshold: float | None
    method: Literal["multigrid", "jacobi", "red-black"] | None
    tolerance: float | None
    max_iterations: int | None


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
