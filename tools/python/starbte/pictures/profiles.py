"""The temperature and the heat flux along lines."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from starbte.pictures.cuts import Line, profile
from starbte.pictures.solution import Solution
from starbte.pictures.style import CURVES, Unit, caption, coordinate, scale_to_temperatures


def describe(line: Line, extent: np.ndarray) -> tuple[str, str, np.ndarray]:
    """A title, the name of the abscissa, and its values at the two ends."""
    start, end = (list(map(coordinate, point, extent)) for point in (line.start, line.end))
    moving = np.flatnonzero(line.start != line.end)
    if len(moving) > 1:
        length = np.linalg.norm(line.end - line.start)
        return f"From ({', '.join(start)})\nto ({', '.join(end)})", "Distance", np.array([0, length])
    (along,) = moving
    fixed = [f"{'xyz'[axis]} = {start[axis]}" for axis in range(len(extent)) if axis != along]
    return ", ".join(fixed), "xyz"[along], np.array([line.start[along], line.end[along]])


def draw_line(top: Axes, bottom: Axes, solutions: Sequence[Solution], line: Line, flux_unit: Unit) -> None:
    title, abscissa, ends = describe(line, np.ptp(solutions[0].field.points, axis=0))
    unit = Unit.fitting(ends, "m")
    start, end = ends / unit.size
    for solution in solutions:
        along = profile(solution.field, line)
        positions = start + along.share * (end - start)
        flux = along.flux[:, 0] if solution.field.dimension == 1 else np.linalg.norm(along.flux, axis=1)
        top.plot(positions, along.temperature, label=caption(solution), **CURVES[solution.equation])
        bottom.plot(positions, flux / flux_unit.size, linewidth=1.3, **CURVES[solution.equation])
    top.set(title=title, xlim=positions[[0, -1]])
    bottom.set(xlabel=unit.label(abscissa))
    bottom.axhline(0, linewidth=0)  # with zero in view, a constant flux does not show its rounding


def draw_profiles(solutions: Sequence[Solution], lines: Sequence[Line]) -> Figure:
    """A column for each line, on common scales."""
    figure = Figure(figsize=(max(7, 0.8 + 3.3 * len(lines)), 5.6))
    tops, bottoms = figure.subplots(
        2, len(lines), sharex="col", sharey="row", squeeze=False, height_ratios=[3, 2]
    )
    flux_unit = Unit.fitting(max(abs(solution.field.flux).max() for solution in solutions), "W/m²")
    for top, bottom, line in zip(tops, bottoms, lines, strict=True):
        draw_line(top, bottom, solutions, line, flux_unit)
    scale_to_temperatures(tops[0], [curve.get_ydata() for top in tops for curve in top.lines])
    bottoms[0].set_ylabel(
        flux_unit.label("Heat flux" if solutions[0].field.dimension == 1 else "|Heat flux|")
    )
    tops[0].legend()
    figure.align_ylabels()
    return figure
