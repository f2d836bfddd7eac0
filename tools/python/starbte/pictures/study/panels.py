"""Draws a study's panels."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from starbte.pictures.measured import Points, read_measured
from starbte.pictures.study.choice import choose_panels, known_quantities, resistance_by_peak
from starbte.pictures.study.labels import symbol_of, word_key, word_quantity
from starbte.pictures.study.table import Study, as_numbers
from starbte.pictures.style import CURVES, INK, MEASURED, Unit, plain, scale_to_temperatures

COLUMNS = 3
LABEL_WIDTH = 32  # letters that fit under a panel; the layout makes no room for more
MOST_LABELS = 20  # of runs along an axis; more cannot be read, and are slow to draw
FIXED_UNITS = {"": 1, "K": 1, "W/m/K": 1, "m/s": 1, "%": 0.01}  # that take no prefix


@dataclass(frozen=True)
class Abscissa:
    key: str
    places: np.ndarray  # [run]
    words: list[str]  # the key's values if they are not numbers; the places then count them

    @staticmethod
    def of(study: Study) -> "Abscissa":
        for key, values in study.varied.items():
            if (numbers := as_numbers(values)) is not None:
                return Abscissa(key, numbers, [])
        key, words = next(iter(study.varied.items()))
        return Abscissa(key, np.arange(len(words)), words)


def spans_decades(values: np.ndarray) -> bool:
    return bool(np.nanmin(values) > 0 and np.nanmax(values) > 30 * np.nanmin(values))


def fitting_unit(values: np.ndarray, symbol: str) -> Unit:
    return Unit(FIXED_UNITS[symbol], symbol) if symbol in FIXED_UNITS else Unit.fitting(values, symbol)


def draw_words(axes: Axes, study: Study) -> None:
    names = [plain(", ".join(values), 20) for values in zip(*study.varied.values(), strict=True)]
    slanted = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if len("".join(names)) > 30 else {}
    stride = math.ceil(len(names) / MOST_LABELS)
    axes.set_xticks(range(0, len(names), stride), names[::stride], **slanted)
    label = ", ".join(word_key(key, study.setting).title for key in study.varied)
    axes.set(xlabel=plain(label, LABEL_WIDTH), xlim=(-0.5, len(names) - 0.5))


def draw_abscissa(axes: Axes, study: Study, abscissa: Abscissa, shown: np.ndarray) -> float:
    """Returns the size of its unit."""
    if abscissa.words:
        draw_words(axes, study)
        return 1
    title, measure = word_key(abscissa.key, study.setting)
    unit = fitting_unit(shown, symbol := symbol_of(measure, study.setting))
    if spans_decades(shown):
        axes.set_xscale("log")
        axes.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        if symbol in ("m", "s"):
            axes.xaxis.set_major_formatter(EngFormatter(symbol))
            unit = Unit(1, "")
    axes.set_xlabel(plain(unit.label(title), LABEL_WIDTH))
    return unit.size


def draw_ordinate(axes: Axes, study: Study, path: str, shown: np.ndarray) -> float:
    """Returns the size of its unit, which is negative if the sign is turned."""
    title, measure = word_quantity(path, study.setting)
    inward = title.startswith("Heat out") and np.nanmax(shown) < 0
    axes.set_title(plain(title.replace("out", "in", 1) if inward else title))
    if measure == "Temperature":
        scale_to_temperatures(axes, [shown])
        return 1
    unit, sign = fitting_unit(shown, symbol_of(measure, study.setting)), -1 if inward else 1
    axes.set_ylabel(unit.label(measure))
    if axes.get_xscale() == "log" and spans_decades(sign * shown):
        axes.set_yscale("log")
        axes.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    return sign * unit.size


def add_resistance_scale(axes: Axes, study: Study) -> None:
    """Beside the peak temperature, whose panel it would otherwise repeat."""
    if (line := resistance_by_peak(study)) is None:
        return
    unit = fitting_unit(study.values("thermal_resistance"), symbol_of("thermal resistance", study.setting))
    slope, intercept = line / unit.size
    functions = (lambda peak: slope * peak + intercept, lambda resistance: (resistance - intercept) / slope)
    axes.secondary_yaxis("right", functions=functions).set_ylabel(unit.label("Thermal resistance"))


def draw_panel(axes: Axes, study: Study, abscissa: Abscissa, path: str, points: Points | None) -> None:
    places, values = abscissa.places, study.values(path).ravel()
    if points:
        error = 0 if points.error is None else points.error
        places, values = (
            np.r_[places, points.place],
            np.r_[values, points.value - error, points.value + error],
        )
    x_unit, y_unit = draw_abscissa(axes, study, abscissa, places), draw_ordinate(axes, study, path, values)

    x, order = abscissa.places / x_unit, abscissa.places.argsort()
    curves = {equation: curve / y_unit for equation, curve in study.quantities[path].items()}
    for equation, y in curves.items():
        style = CURVES[equation] | ({"linestyle": ""} if abscissa.words else {})
        axes.plot(x[order], y[order], marker="o", label=equation, **style)
    doubtful = [
        (x[run], curves[equation][run])
        for equation, converged in study.quantities.get("converged", {}).items()
        if equation in curves
        for run in np.flatnonzero(converged == 0)
    ]
    if doubtful:
        axes.plot(*np.transpose(doubtful), "x", color=INK, markersize=11, zorder=4, label="Not converged")
    if points:
        bars = None if points.error is None else points.error / abs(y_unit)
        axes.errorbar(
            points.place / x_unit, points.value / y_unit, bars, color=INK, label="Measured", **MEASURED
        )


def read_points(file: Path, study: Study, abscissa: Abscissa) -> dict[str, Points]:
    """By the quantity's path. The file has the headings of study.csv."""
    paths = {study.heading(path): path for path in known_quantities(study)}
    found = read_measured(file, abscissa.key, list(paths), abscissa.words)
    return {paths[heading]: points for heading, points in found.items()}


def draw_study(study: Study, measured_file: Path | None = None) -> Figure:
    abscissa = Abscissa.of(study)
    measured = read_points(measured_file, study, abscissa) if measured_file else {}
    paths = choose_panels(study, measured)
    rows = math.ceil(len(paths) / COLUMNS)
    columns = math.ceil(len(paths) / rows)
    figure = Figure(figsize=(max(3.9 * columns, 5.5), 0.3 + 3.1 * rows))
    for index, path in enumerate(paths, start=1):
        axes = figure.add_subplot(rows, columns, index)
        draw_panel(axes, study, abscissa, path, measured.get(path))
        if path == "temperature.max" and "thermal_resistance" not in paths:
            add_resistance_scale(axes, study)
        if index == 1 and len(axes.lines) > 1:
            axes.legend()
    return figure
