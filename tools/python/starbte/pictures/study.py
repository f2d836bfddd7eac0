"""The picture of a study: each quantity against the varied key."""

import math
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, NullFormatter

from starbte.errors import BadInput
from starbte.pictures.style import CURVES, INK, Unit, plain, scale_to_temperatures
from starbte.results import read
from starbte.results.files import read_rows, reading

NOISE = 1e-5  # of a quantity's scale: what the iteration's error may leave
COLUMNS = 3
MOST_LABELS = 20  # of runs along an axis; more cannot be read, and are slow to draw
TEMPERATURES = {"max": "Peak temperature", "mean": "Mean temperature", "min": "Lowest temperature"}
FLOW_UNITS = {1: "W/m²", 2: "W/m", 3: "W"}
KEY_UNITS = {  # by the last word of a key
    **dict.fromkeys(["size", "scale"], "m"),
    **dict.fromkeys(["end", "step", "relaxation_time"], "s"),
    "heat_flux": "W/m²",
    "power_density": "W/m³",
}


@dataclass(frozen=True)
class Study:
    varied: dict[str, list[str]]  # the values as typed
    quantities: dict[str, dict[str, np.ndarray]]  # by path and equation; NaN where a run has none
    flow_unit: str


def read_flow_unit(folder: Path) -> str:
    """The table does not say. Without the first run's summary, the picture does not either."""
    with suppress(BadInput), reading(folder / "1/summary.json"):
        return FLOW_UNITS[read(folder / "1").summary["size"]["dimension"]]
    return ""


def read_study(folder: Path) -> Study:
    with reading(folder / "study.csv") as path:
        headings, rows = read_rows(path)
        for needed in ("converged", "temperature.max"):
            if needed not in headings[1:]:
                raise KeyError(needed)
        if not rows:
            raise ValueError("it has no runs")
        n_varied = headings.index("converged", 1)
        columns = [(heading, [row[index] for row in rows]) for index, heading in enumerate(headings)]
        quantities: dict[str, dict[str, np.ndarray]] = {}
        for heading, cells in columns[n_varied:]:
            values = np.array([cell or "nan" for cell in cells], float)
            if np.isfinite(values).any():
                equation = "Fourier" if heading.startswith("fourier.") else "Boltzmann"
                by_equation = quantities.setdefault(heading.removeprefix("fourier."), {})
                by_equation[equation] = np.where(np.isfinite(values), values, np.nan)
        if "temperature.max" not in quantities:
            raise ValueError("no run has a temperature")
    return Study(dict(columns[:n_varied]), quantities, read_flow_unit(folder))


def telling_quantities(study: Study) -> list[str]:
    """The paths of those that change by more than noise, the most wanted first."""
    tables = {path: np.array(list(curves.values())) for path, curves in study.quantities.items()}
    flows = [path for path in tables if path.startswith("boundaries.")]
    probes = [path for path in tables if path.startswith("probes.")]
    peak, *others = (f"temperature.{name}" for name in TEMPERATURES)
    conductivities = [path for path in tables if path.startswith("conductivity.")]
    first = [*conductivities, peak]
    others = [path for path in others if path in tables]
    temperatures = np.vstack([tables[path] for path in (peak, *probes, *others)])

    def span(values: np.ndarray) -> float:
        return float(np.nanmax(values) - np.nanmin(values))

    def tells(path: str) -> bool:
        values = tables[path]
        if path in flows:
            largest = np.nanmax(abs(np.vstack([tables[flow] for flow in flows])), axis=0, initial=0)
            if not (abs(values) > NOISE * largest).any():
                return False
        elif path not in conductivities:
            return span(values) > max(NOISE * span(temperatures), 1e-11 * np.nanmax(abs(values)))
        return bool(span(values) > NOISE * np.nanmax(abs(values)))

    return list(filter(tells, first + probes + flows + others)) or first


def as_numbers(values: list[str]) -> np.ndarray | None:
    """Numbers; or of lists of numbers, the first item that changes. None unless they are all distinct."""
    try:
        table = np.array([[float(item) for item in value.strip("[ ]").split(",")] for value in values])
    except ValueError:
        return None
    numbers = table[:, (table != table[0]).any(axis=0).argmax()]
    return numbers if np.isfinite(numbers).all() and len(set(numbers)) == len(numbers) else None


def spans_decades(values: np.ndarray) -> bool:
    return bool(np.nanmin(values) > 0 and np.nanmax(values) >= 30 * np.nanmin(values))


def draw_abscissa(axes: Axes, study: Study) -> tuple[np.ndarray, bool]:
    """The place of each run, and whether there are values between them."""
    for key, values in study.varied.items():
        if (numbers := as_numbers(values)) is None:
            continue
        word = next((word for word in reversed(key.split(".")) if not word.isdigit()), "")
        symbol = KEY_UNITS.get(word)
        label = plain(key) + " (K)" * ("temperature" in word)
        if spans_decades(numbers):
            axes.set_xscale("log")
            major = EngFormatter(symbol) if symbol else FuncFormatter(lambda value, _: f"{value:g}")
            axes.xaxis.set(major_formatter=major, minor_formatter=NullFormatter())
        elif symbol:
            unit = Unit.fitting(numbers, symbol)
            numbers, label = numbers / unit.size, unit.label(label)
        axes.set_xlabel(label)
        return numbers, True

    names = [plain(", ".join(values), 20) for values in zip(*study.varied.values(), strict=True)]
    slanted = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if len("".join(names)) > 30 else {}
    stride = math.ceil(len(names) / MOST_LABELS)
    axes.set_xticks(range(0, len(names), stride), names[::stride], **slanted)
    axes.set(xlabel=plain(", ".join(study.varied)), xlim=(-0.5, len(names) - 0.5))
    return np.arange(len(names)), False


def draw_ordinate(axes: Axes, study: Study, path: str) -> np.ndarray:
    """The values to draw [equation, run]."""
    values = np.array(list(study.quantities[path].values()))
    kind, _, rest = path.partition(".")
    name = rest.rpartition(".")[0]
    if kind in ("temperature", "probes"):
        axes.set_title(plain(f"Probe {name}") if kind == "probes" else TEMPERATURES[rest])
        scale_to_temperatures(axes, [values])
        return values

    if kind == "conductivity":
        title = "Conductivity of the solid" if rest == "solid" else "Effective conductivity"
        axes.set(title=title, ylabel="Conductivity (W/m/K)")
    else:
        inward = np.nanmax(values) < 0
        unit = Unit.fitting(values, study.flow_unit) if study.flow_unit else None
        axes.set_title(plain(f"Heat {'in' if inward else 'out'} through {name}"))
        axes.set_ylabel(unit.label("Heat flow") if unit else "Heat flow")
        values = (-values if inward else values) / (unit.size if unit else 1)
    if spans_decades(values):
        axes.set_yscale("log")
        axes.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    return values


def draw_study(study: Study) -> Figure:
    paths = telling_quantities(study)
    rows = math.ceil(len(paths) / COLUMNS)
    columns = math.ceil(len(paths) / rows)
    figure = Figure(figsize=(max(3.7 * columns, 5.5), 0.3 + 3.1 * rows))
    for index, path in enumerate(paths, start=1):
        axes = figure.add_subplot(rows, columns, index)
        places, continuous = draw_abscissa(axes, study)
        curves = dict(zip(study.quantities[path], draw_ordinate(axes, study, path), strict=True))
        order = places.argsort()
        for equation, values in curves.items():
            style = CURVES[equation] | ({} if continuous else {"linestyle": ""})
            axes.plot(places[order], values[order], marker="o", label=equation, **style)
        doubtful = [
            (places[run], curves[equation][run])
            for equation, converged in study.quantities.get("converged", {}).items()
            if equation in curves
            for run in np.flatnonzero(converged == 0)
        ]
        if doubtful:
            axes.plot(*np.transpose(doubtful), "x", color=INK, markersize=11, zorder=4, label="Not converged")
        if index == 1 and len(axes.lines) > 1:
            axes.legend()
    return figure
