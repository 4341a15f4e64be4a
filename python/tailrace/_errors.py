from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._result import Result


class Error(Exception):
    """A failure, with the message that the command would print."""

    __module__ = "tailrace"
    result: Result | None = None
    """What the run had found by then, if it got that far."""


class InputError(Error, ValueError):
    """A fault in what was given. The message names the place and the remedy."""

    __module__ = "tailrace"


class ConvergenceError(Error, RuntimeError):
    """A run diverged, or did not converge."""

    __module__ = "tailrace"


class TailraceWarning(UserWarning):
    """A reason to doubt a result."""

    __module__ = "tailrace"
