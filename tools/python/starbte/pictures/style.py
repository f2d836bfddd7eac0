"""The look that all pictures share: colours, units and names."""

import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes

from starbte.pictures.solution import Solution

COLOURS = ["#c8402f", "#1f6fb2", "#e69f00", "#009e73", "#8e5fa8", "#56b4e9", "#cc79a7", "#6b6b6b"]
INK, FAINT = "#222222", "#6b6b6b"
CURVES: dict[str, dict[str, object]] = {
    "Boltzmann": {"color": COLOURS[0], "linestyle": "-", "zorder": 3},
    "Fourier": {"color": COLOURS[1], "linestyle": "--"},
}
PREFIXES = dict(
    zip(range(-5, 8), ["f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E", "Z"], strict=True)
)
CUSTOMARY = {"nK·m²/W": "m²·K/GW", "mK·m/W": "K·mm/W"}  # the same units, as engineers write them
MEASURED = {
    "linestyle": "",
    "marker": "s",
    "markerfacecolor": "white",
    "capsize": 2,
    "elinewidth": 1,
    "zorder": 5,
}
SETTINGS = {
    "axes.edgecolor": FAINT,
    "axes.formatter.limits": (-5, 7),
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": "medium",
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.constrained_layout.wspace": 0.05,
    "figure.labelsize": "small",
    "grid.color": "#ececec",
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "lines.markersize": 5,
    "savefig.dpi": 130,
    "xtick.color": FAINT,
    "xtick.labelcolor": INK,
    "ytick.color": FAINT,
    "ytick.labelcolor": INK,
}


@contextmanager
def house_style() -> Iterator[None]:
    """Whatever the user's own settings of Matplotlib are."""
    with matplotlib.style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the picture shows a box for it
        yield


@dataclass(frozen=True)
class Unit:
    size: float  # in SI units
    symbol: str

    @staticmethod
    def fitting(values: np.ndarray | float, symbol: str) -> "Unit":
        """The multiple of an SI unit in which the largest value reads from 1 to 999."""
        largest = float(np.nanmax(np.abs(values), initial=0))
        step = math.floor(math.log10(largest) / 3 + 1e-6) if largest > 0 else 0
        step = min(max(step, min(PREFIXES)), max(PREFIXES))
        symbol = PREFIXES[step] + symbol
        return Unit(1000.0**step, CUSTOMARY.get(symbol, symbol))

    def number(self, value: float) -> str:
        return f"{float(f'{round(value / self.size, 6) + 0.0:.3g}'):g}"

    def label(self, quantity: str) -> str:
        return f"{quantity} ({self.symbol})" if self.symbol else quantity


def with_unit(value: float, symbol: str) -> str:
    unit = Unit.fitting(value, symbol)
    return f"{unit.number(value)} {unit.symbol}"


def coordinate(value: float, extent: float) -> str:
    """A position in a body of that extent, in which rounding is zero."""
    return with_unit(value, "m") if abs(value) > 1e-6 * extent else "0"


def plain(name: str, width: int = 36) -> str:
    """A user's name, in a few short lines, which Matplotlib will not take for mathematics."""
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    lines = textwrap.wrap(printable, width)
    return ("\n".join(lines[:3]) + "…" * (len(lines) > 3)).replace("$", r"\$")


def caption(solution: Solution) -> str:
    """What a reader must know before trusting a field."""
    moment = [] if solution.time is None else [f"t = {with_unit(solution.time, 's')}"]
    return ", ".join([solution.equation, *moment] + ["not converged"] * (not solution.convergence.converged))


def temperature_range(temperatures: Sequence[np.ndarray]) -> tuple[float, float]:
    """The lowest and the highest, or a kelvin around them if they differ only by rounding."""
    low, high = min(map(np.nanmin, temperatures)), max(map(np.nanmax, temperatures))
    return (low, high) if high - low > 1e-11 * abs(high) else (low - 0.5, high + 0.5)


def scale_to_temperatures(axes: Axes, temperatures: Sequence[np.ndarray]) -> None:
    low, high = temperature_range(temperatures)
    axes.set(ylim=(low - 0.05 * (high - low), high + 0.05 * (high - low)), ylabel="Temperature (K)")
