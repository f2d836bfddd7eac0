"""How far a solve has come, and a bar that shows it."""

import math
import multiprocessing
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """After a sweep, or a time step."""

    sweeps: int
    residual: float  # relative to the first
    tolerance: float  # that it must reach
    seconds: float
    time: float  # that a transient solve has reached; otherwise 0
    end: float  # likewise, that it will

    @property
    def share(self) -> float:
        """Of the time to the end, or of the decades down to the tolerance, which new angles start again."""
        if self.end > 0:
            return self.time / self.end
        if self.tolerance < self.residual < 1:
            return math.log(self.residual) / math.log(self.tolerance)
        return float(self.residual <= self.tolerance)


Watcher = Callable[[Progress], object]  # a true value ends the solve

WIDTH = 20  # of the bar
INTERVAL = 0.1  # s between its frames
DELAY = 0.5  # s before one that was not asked for, so that a loop of short solves stays quiet


def is_watched() -> bool:
    """By someone at a terminal or a notebook. The bars of a pool's processes would overwrite each other."""
    if multiprocessing.parent_process():
        return False
    return sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)


class Bar:
    """One line, rewritten."""

    def __init__(self, wanted: bool | None) -> None:
        self.is_on = is_watched() if wanted is None else wanted
        self.due = 0.0 if wanted else DELAY  # s into the solve
        self.latest: Progress | None = None
        self.is_shown = False

    def __call__(self, progress: Progress) -> None:
        self.latest = progress
        if progress.seconds >= self.due:
            self.due = progress.seconds + INTERVAL
            self.show(progress)

    def show(self, progress: Progress, end: str = "") -> None:
        self.is_shown = True
        state = f"residual {progress.residual:8.2e}"
        if progress.end > 0:
            state = f"time {progress.time:9.3e} s" if progress.time > 0 else "choosing angles "
        bar = f"[{'#' * int(WIDTH * progress.share):.<{WIDTH}}] {progress.share:4.0%}"
        line = f"{bar}  sweep {progress.sweeps:5d}  {state}  {progress.seconds:7.1f} s"
        print("\r" + line[: shutil.get_terminal_size().columns - 1], end=end, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self.latest and self.is_shown:
            self.show(self.latest, end="\n")
