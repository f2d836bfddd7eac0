"""The package's exceptions, and its warning."""

from __future__ import annotations

import sys
import warnings
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from starbte.binding.solved import Solved


class Error(Exception):
    """A failure while running, for which the command ends with status 1; and the base of the others."""


class BadInput(Error):
    """A fault that the user can mend. The command ends with status 2 for it."""


class OutOfRange(BadInput):
    """The solution has left the temperatures for which a material is known. Other loads may not."""


class NotConverged(Error):
    """A solve has ended short of its tolerance or its accuracy, with this result."""

    def __init__(self, message: str, result: Solved) -> None:
        super().__init__(message)
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return NotConverged, (str(self), self.result)


class Notice(UserWarning):
    """Something that may be a mistake, but does not stop the work."""


def notice(text: str) -> None:
    """Warns at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("starbte."):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, Notice, stacklevel=level)
