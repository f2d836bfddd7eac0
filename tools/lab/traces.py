"""Figures from the tasks of a run."""

import math
from collections.abc import Collection, Iterable

from starbte.results.trace import Task


def seconds_in(tasks: Iterable[Task], kinds: Collection[str] = ()) -> float:
    """The time during which any worker ran a task of these kinds, or with none given of any kind."""
    total, reached = 0.0, -math.inf
    for start, end in sorted((task.start, task.end) for task in tasks if not kinds or task.kind in kinds):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total
