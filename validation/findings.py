"""A figure of a run, held to its bound."""

import math
from dataclasses import dataclass

from runner import Run


@dataclass
class Finding:
    run: Run
    quantity: str
    result: str
    reference: str
    bound: str
    within: bool
    warned: bool = False  # the run said that it is not to be trusted

    @property
    def met(self) -> bool:
        return self.within and self.run.summary["status"] == "ok"


def near(run: Run, quantity: str, value: float | None, wanted: float, percent: float) -> Finding:
    value = math.nan if value is None else value
    error = 100 * (value / wanted - 1)
    return Finding(
        run, quantity, f"{value:.5g} ({error:+.2f}%)", f"{wanted:.5g}", f"{percent:g}%", abs(error) <= percent
    )


def under(run: Run, quantity: str, value: float, source: str, bound: float) -> Finding:
    return Finding(run, quantity, f"{value:.2g}", source, f"{bound:g}", value <= bound)
