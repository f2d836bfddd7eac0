"""The pictures of a study. Run by itself, it draws the Gantt chart of one trace:

python3 tools/study_plots.py results/tasks.csv gantt.png
"""

import argparse
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from starbte import BadInput
from starbte.results.trace import Task, read_trace

COLOURS = {
    "solve": "#56b4e9",
    "exits": "#f0e442",
    "band_temperature": "#e69f00",
    "exchange": "#000000",
    "lattice_temperature": "#d55e00",
    "correction": "#009e73",
    "vector": "#cc79a7",
}


@dataclass(frozen=True)
class Bar:
    """Seconds, for each repeat."""

    label: str
    solve: Sequence[float]
    sweeps: Sequence[float]
    bound: float


def draw_comparison(bars: Sequence[Bar], path: Path) -> None:
    figure = Figure(figsize=(9, 1.3 + 0.35 * len(bars)), layout="constrained")
    axes = figure.subplots()
    labels = [bar.label for bar in bars]
    medians = [statistics.median(bar.solve) for bar in bars]
    below = [median - min(bar.solve) for bar, median in zip(bars, medians, strict=True)]
    above = [max(bar.solve) - median for bar, median in zip(bars, medians, strict=True)]
    axes.barh(
        labels, medians, xerr=[below, above], capsize=3, color="0.8", label="whole solve, with its range"
    )
    axes.barh(labels, [statistics.median(bar.sweeps) for bar in bars], color=COLOURS["solve"], label="sweeps")
    axes.plot([bar.bound for bar in bars], labels, "d", color="#d55e00", label="bound on the sweeps")
    axes.invert_yaxis()
    axes.set_xlabel("seconds, the median of the repeats")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    figure.savefig(path, dpi=100)


def draw_lanes(axes: Axes, tasks: Sequence[Task]) -> None:
    """Three sweeps from the middle of the run, or all if it has fewer."""
    middle = tasks[-1].sweep // 2
    shown = [task for task in tasks if abs(task.sweep - max(middle, 2)) <= 1]
    origin = min(task.start for task in shown)
    lanes = sorted({(task.rank, task.worker, task.worker_kind) for task in tasks})
    for row, (rank, worker, _) in enumerate(lanes):
        own = [task for task in shown if (task.rank, task.worker) == (rank, worker)]
        times = [(1e3 * (task.start - origin), 1e3 * (task.end - origin)) for task in own]
        spans = [(start, end - start) for start, end in times]
        colours = [COLOURS[task.kind] for task in own]
        axes.broken_barh(spans, (row - 0.4, 0.8), facecolors=colours, edgecolor="white", linewidth=0.2)
    axes.set_yticks(range(len(lanes)), [f"rank {rank}, {kind} {worker}" for rank, worker, kind in lanes])
    axes.invert_yaxis()


def draw_gantt(traces: Mapping[str, Sequence[Task]], path: Path) -> None:
    heights = [2.5 + len({(task.rank, task.worker) for task in tasks}) for tasks in traces.values()]
    figure = Figure(figsize=(10, 1 + 0.28 * sum(heights)), layout="constrained")
    panels = figure.subplots(len(traces), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (title, tasks) in zip(panels, traces.items(), strict=True):
        draw_lanes(axes, tasks)
        axes.set_title(title, loc="left", fontsize="medium")
    panels[-1].set_xlabel("milliseconds")
    kinds = {task.kind for tasks in traces.values() for task in tasks}
    keys = [Patch(color=colour, label=kind) for kind, colour in COLOURS.items() if kind in kinds]
    panels[0].legend(
        handles=keys, loc="lower center", bbox_to_anchor=(0.5, 1.25), ncols=len(keys), frameon=False
    )
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    try:
        tasks = read_trace(arguments.tasks)
    except BadInput as fault:
        parser.error(str(fault))
    draw_gantt({str(arguments.tasks): tasks}, arguments.picture)
