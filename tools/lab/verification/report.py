"""What a check finds, as rows of a table and as a plot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from starbte.pictures.style import COLOURS, house_style


@dataclass
class Errors:
    """A row with a column for each run."""

    name: str
    limit: float
    passes: bool = True
    entries: list[str] = field(default_factory=list)

    def add(self, errors: np.ndarray | float, sweeps: float | None = None) -> None:
        """Keeps the largest of one run's errors."""
        largest = float(np.max(np.abs(errors)))
        self.passes &= largest <= self.limit
        self.entries.append(scientific(largest, 1) + (f" ({sweeps:.0f})" if sweeps else ""))

    @property
    def cells(self) -> list[str]:
        return [self.name, *self.entries, scientific(self.limit, 0)]


@dataclass(frozen=True)
class Refinement:
    """A row of errors on meshes that are each twice as fine."""

    name: str
    errors: np.ndarray
    least_order: float

    @property
    def order(self) -> float:
        return float(np.log2(self.errors[-2] / self.errors[-1]))

    @property
    def passes(self) -> bool:
        return self.order >= self.least_order

    @property
    def cells(self) -> list[str]:
        errors = [scientific(error, 1) for error in self.errors]
        return [self.name, *errors, f"{self.order:.2f}", f"{self.least_order:.2f}"]


@dataclass(frozen=True)
class Series:
    label: str
    curve: tuple[np.ndarray, np.ndarray]  # exact
    points: tuple[np.ndarray, np.ndarray]  # StarBTE's


@dataclass(frozen=True)
class Check:
    rows: Sequence[Errors | Refinement]
    series: list[Series]
    look: Mapping[str, object]  # properties of its axes


def scientific(value: float, decimals: int) -> str:
    mantissa, exponent = f"{value:.{decimals}e}".split("e")
    return f"{mantissa}e{int(exponent)}"


def markdown(headings: Sequence[str], checks: Sequence[Check]) -> str:
    rows = [headings, *(row.cells for check in checks for row in check.rows)]
    head, *body = (f"| {' | '.join(cells)} |" for cells in rows)
    return "\n".join([head, "|---" * len(headings) + "|", *body])


def draw_check(axes: Axes, check: Check) -> None:
    for series, colour in zip(check.series, COLOURS, strict=False):
        axes.plot(*series.curve, color=colour, linewidth=1.3)
        axes.plot(
            *series.points, "o", color=colour, markerfacecolor="white", label=series.label, clip_on=False
        )
    axes.set(**check.look)
    axes.minorticks_off()
    axes.legend(fontsize="small")


def draw(checks: Sequence[Check], path: Path) -> None:
    """Two checks abreast."""
    rows = len(checks) // 2
    with house_style():
        figure = Figure(figsize=(10, 3.7 * rows))
        for axes, check in zip(figure.subplots(rows, 2).ravel(), checks, strict=True):
            draw_check(axes, check)
        figure.savefig(path, dpi=80)
