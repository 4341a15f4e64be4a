"""What a long call says while it runs."""

from __future__ import annotations

import inspect
import sys
import time
import warnings

from ._errors import TailraceWarning


def warn(text: str) -> None:
    """Blames the first line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, TailraceWarning, stacklevel=level)


class Console:
    """Notes and progress on standard error: a bar in a terminal or a notebook, and elsewhere a line now and then."""

    def __init__(self, quiet: bool) -> None:
        self._stream = None if quiet else sys.stderr
        self._live = self._stream is not None and ("ipykernel" in sys.modules or self._stream.isatty())
        self._due = time.monotonic() + (0.5 if self._live else 10)
        self._width = 0
        self.warnings: list[str] = []

    def __enter__(self) -> Console:
        return self

    def __exit__(self, *_: object) -> None:
        self._clear()

    def note(self, text: str) -> None:
        self._clear()
        self._say(text + "\n")

    def warn(self, text: str) -> None:
        self._clear()
        self.warnings.append(text)
        warn(text)

    def progress(self, figures: str, done: float | None) -> None:
        if time.monotonic() < self._due:
            return
        if not self._live:
            self._due = time.monotonic() + 10
            self._say(figures + "\n")
            return
        if done is not None:
            figures = ("\u2588" * round(22 * done)).ljust(22, "\u2591") + " " + figures
        self._width = max(self._width, len(figures))
        self._say("\r" + figures.ljust(self._width))

    def _clear(self) -> None:
        if self._width:
            self._say("\r" + " " * self._width + "\r")
        self._width = 0

    def _say(self, text: str) -> None:
        if self._stream is not None:
            self._stream.write(text)
            self._stream.flush()
