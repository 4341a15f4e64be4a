from __future__ import annotations

import re
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core, _options
from ._arrays import ArrayLike, on_host
from ._console import Console, warn
from ._errors import ConvergenceError, InputError
from ._options import Case, Path
from ._request import Request
from ._result import Result
from ._scalars import Number, Quantity, seconds, whole

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FIGURES, _FIELDS, _PICTURES = range(3)


def _gist(warning: str) -> str:
    """Its figures change with the flow."""
    return re.sub(r"\d[\d.e+-]*", "", warning)


class Simulation:
    """A flow that you step, read and change.

        flow = Simulation("channel.toml")
        flow.step(1000)
        flow.change(boundary={"left": {"type": "velocity", "velocity": ["2 mm/s", 0]}})
        flow.step(time=0.5)
        flow.fields["velocity"], flow.summary["flow"]["pressure_drop"]

    `case` is as for `run`, but without species. Its end and its output are ignored: nothing is written.
    """

    __module__ = "tailrace"

    def __init__(self, case: Case, **options: Unpack[_options.SteppingOptions]) -> None:
        _options.check_keywords("Simulation", options, _options.SteppingOptions)
        request = Request("run")
        request.words.append(request.name_of_case(case))
        self._start(request, options)

    @classmethod
    def tunnel(cls, body: Path | ArrayLike, **options: Unpack[_options.SteppedTunnelOptions]) -> Simulation:
        """The flow that `tailrace.tunnel` would run. Its solid is named "body"."""
        _options.check_keywords("Simulation.tunnel", options, _options.SteppedTunnelOptions)
        request = Request("tunnel")
        request.words.append(request.name_of_shape(body, "body"))
        simulation = cls.__new__(cls)
        simulation._start(request, options)
        return simulation

    def _start(self, request: Request, options: Mapping[str, Any]) -> None:
        request.add_options(options)
        self._quiet = bool(options.get("quiet"))
        self._lock = threading.RLock()
        with Console(self._quiet) as console:
            self._flow = _core.Simulation(request.encoded(), request.files, console)
        self._said = set(map(_gist, console.warnings))
        self._owed = 0.0  # what rounding to whole steps has left of the seconds that were asked for

    @property
    def steps(self) -> int:
        """How many have been made."""
        with self._lock:
            return self._flow.steps()

    @property
    def time_step(self) -> float:
        """In seconds. It never changes."""
        with self._lock:
            return self._flow.time_step()

    @property
    def time(self) -> float:
        """In seconds since the start."""
        return self.steps * self.time_step

    def step(self, steps: Number | None = None, *, time: Quantity | None = None) -> None:
        """Makes one step, or `steps`, or as many as come closest to `time` more. The next `time` makes up the rest.

        After Ctrl-C the flow is whole, and can go on. Raises ConvergenceError if it diverges.
        """
        with self._lock, Console(self._quiet) as console:
            if time is None:
                count = 1 if steps is None else whole(steps, "steps", "give one, or seconds as time=")
            elif steps is not None or (span := seconds(time, "time")) < 0:
                raise InputError("time: give either a number of seconds from 0 on, or steps")
            else:
                count = max(round((span + self._owed) / self.time_step), 0)
            failure = self._flow.advance(count, console)
            if time is not None:
                self._owed += span - count * self.time_step
        if failure:
            raise ConvergenceError(failure)

    @property
    def summary(self) -> dict[str, Any]:
        """The figures of this moment, under the keys of a run's summary. None is an average."""
        return self._read(_FIGURES).summary

    @property
    def fields(self) -> dict[str, Any]:
        """Copies of the fields of this moment. Each use computes them all."""
        return self._read(_FIELDS).fields

    def result(self) -> Result:
        """The figures, fields and pictures of this moment."""
        return self._read(_PICTURES)

    def set(self, *, velocity: ArrayLike = None, pressure: ArrayLike = None) -> None:
        """Replaces the flow by arrays that broadcast to its fields. One that is left out stays as it is.

        Values inside solids are ignored. The viscous stress begins at zero, and recovers within a few steps.
        """
        given = {"velocity": velocity, "pressure": pressure}
        with self._lock:
            self._flow.set_flow(*(a if a is None else np.atleast_1d(on_host(a, name)) for name, a in given.items()))

    def change(
        self,
        *,
        boundary: Mapping[str, Any] | None = None,
        fluid: Mapping[str, Any] | None = None,
        flow: Mapping[str, Any] | None = None,
        geometry: Mapping[str, Any] | None = None,
    ) -> None:
        """Changes parts of the case, which are written as its tables are. The grid, the step and the velocity stay.

            change(fluid={"viscosity": "2 mPa s"}, flow={"acceleration": [0, -9.81]})
            change(geometry={"solid": [{"name": "body", "shape": "sphere", "center": [1, 1], "radius": 0.2}]})

        The pressure's level follows the boundaries at once, and its differences scale with the density.
        A boundary or a solid replaces the one of its name. If it raises InputError, nothing has changed.
        """
        request = Request()
        text = request.toml({"boundary": boundary, "fluid": fluid, "flow": flow, "geometry": geometry})
        with self._lock, Console(self._quiet) as console:
            self._flow.change(text, request.files, console)
            self._said.update(map(_gist, console.warnings))

    def _read(self, part: int) -> Result:
        with self._lock:
            result = Result(self._flow.read(part))
            for text in result.summary["warnings"]:
                if _gist(text) not in self._said:
                    self._said.add(_gist(text))
                    warn(text)
        return result

    def __repr__(self) -> str:
        return f"<tailrace.Simulation at step {self.steps}, t = {self.time:g} s>"

    def _repr_html_(self) -> str:
        return self.result()._repr_html_()
