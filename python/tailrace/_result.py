from __future__ import annotations

import base64
import html
import json
import os
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError

if TYPE_CHECKING:
    from ._core import Parts


class Picture:
    """One of a result's pictures, which shows itself in a notebook."""

    __module__ = "tailrace"

    def __init__(self, draw: Callable[[], bytes]) -> None:
        self._draw = draw

    @cached_property
    def png(self) -> bytes:
        """The bytes of a PNG file."""
        return self._draw()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as a PNG file."""
        if Path(path).suffix.lower() not in ("", ".png"):
            raise InputError(f"{path}: a picture is a PNG; end the name in .png")
        Path(path).write_bytes(self.png)

    def __repr__(self) -> str:
        return "<tailrace.Picture>"

    def _repr_png_(self) -> bytes:
        return self.png

    def __reduce__(self) -> tuple[Any, ...]:
        return Picture, (partial(bytes, self.png),)


class Result:
    """What a run has found. It prints as the command's table, and in a notebook shows its picture too.

    `summary` has the figures, `fields` the arrays, `histories` the columns of the CSV files, and `pictures` the PNGs.
    """

    __module__ = "tailrace"

    summary: dict[str, Any]
    """The content of summary.json."""
    fields: dict[str, Any]
    """Arrays in SI units, indexed [z, y, x, component]. A plane has no z, and a scalar no component."""
    histories: dict[str, dict[str, NDArray[np.float64]]]
    """The columns of each CSV file, as in `histories["forces"]["time"]`."""
    pictures: dict[str, Picture]
    """By the names of their files, without ".png"."""

    def __init__(self, parts: Parts) -> None:
        self.summary = json.loads(parts["summary"])
        self.fields = parts["fields"]
        for name, field in self.fields.items():
            # A species that is called so is float64.
            if name.rpartition("/")[2] == "solid" and field.dtype == np.float32:
                self.fields[name] = field != 0
        self.histories = parts["histories"]
        self.pictures = {name: Picture(draw) for name, draw in parts["pictures"].items()}
        self._table = parts["table"]
        self._main_picture = parts["main_picture"]

    def __repr__(self) -> str:
        width = max((len(label) for label, _ in self._table), default=0)
        lines = [f"{label:<{width}}  {value}" for label, value in self._table]
        return "\n".join(lines + [f"warning: {text}" for text in self.summary["warnings"]])

    def _repr_html_(self) -> str:
        parts = [f"<p><b>Warning:</b> {html.escape(text)}</p>" for text in self.summary["warnings"]]
        if picture := self.pictures.get(self._main_picture):
            source = "data:image/png;base64," + base64.b64encode(picture.png).decode()
            parts.append(
                f'<img alt="{html.escape(self._main_picture)}" style="max-width:min(100%,800px)" src="{source}">'
            )
        left = 'style="text-align:left"'
        rows = (f"<tr><th {left}>{html.escape(k)}</th><td {left}>{html.escape(v)}</td></tr>" for k, v in self._table)
        return "".join([*parts, "<table>", *rows, "</table>"])
