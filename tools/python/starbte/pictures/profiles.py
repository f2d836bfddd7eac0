"""The temperature and the heat flux along lines."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from starbte.pictures.cuts import Line, Profile, profile
from starbte.pictures.solution import Solution
from starbte.pictures.spot import SMALL, hot_span
from starbte.pictures.style import CURVES, FAINT, INK, Unit, caption, coordinate, plain, scale_to_temperatures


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


def use_logarithmic_distance(axes: Axes, name: str, width: float) -> None:
    """On both sides of a peak of that width, and linear across it."""
    axes.set_xscale("symlog", linthresh=10 ** np.round(np.log10(width / 4)), linscale=0.8)
    metres = EngFormatter("m")
    axes.xaxis.set_major_formatter(lambda value, _: metres(value) if value else "0")
    axes.tick_params("x", labelrotation=45)
    axes.set_xlabel(f"{name} from the peak, logarithmic")


def shade_materials(top: Axes, bottom: Axes, positions: np.ndarray, along: Profile, names: list[str]) -> None:
    """Every other layer is grey. Names stand above those that have the room."""
    starts = np.flatnonzero(np.diff(along.material, prepend=-1) != 0)
    layers = [run for run in np.split(np.arange(len(positions)), starts[1:]) if len(run) > 1]
    to_panel = top.transScale + top.transLimits
    for number, layer in enumerate(layers):
        ends = positions[layer[[0, -1]]]
        for axes in (top, bottom) * (number % 2):
            axes.axvspan(*ends, color=INK, alpha=0.05, linewidth=0)
        left, right = to_panel.transform(np.c_[ends, ends])[:, 0]
        name = plain(names[int(along.material[layer[0]])], 16)
        if (width := abs(right - left)) > 0.035:
            turn = 90 * (width < 0.025 * len(name))
            place = {"ha": "center", "va": "top", "rotation": turn, "transform": top.transAxes}
            top.text((left + right) / 2, 0.99, name, color=FAINT, size="small", **place)


def draw_line(
    top: Axes, bottom: Axes, solutions: Sequence[Solution], line: Line, flux_unit: Unit, magnifies: bool
) -> None:
    first = solutions[0]
    title, abscissa, ends = describe(line, np.ptp(first.field.points, axis=0))
    profiles = [profile(solution.field, line) for solution in solutions]
    share, length = profiles[0].share, ends[1] - ends[0]
    width = np.ptp(hot_span(first.field, profiles[0]))
    if magnifies and 0 < width < SMALL * (share[-1] - share[0]):
        positions = (share - share[np.nanargmax(profiles[0].temperature)]) * length
        use_logarithmic_distance(bottom, abscissa, width * abs(length))
    else:
        unit = Unit.fitting(ends, "m")
        positions = (ends[0] + share * length) / unit.size
        bottom.set_xlabel(unit.label(abscissa))
    for solution, along in zip(solutions, profiles, strict=True):
        flux = along.flux[:, 0] if first.field.dimension == 1 else np.linalg.norm(along.flux, axis=1)
        top.plot(positions, along.temperature, label=caption(solution), **CURVES[solution.equation])
        bottom.plot(positions, flux / flux_unit.size, linewidth=1.3, **CURVES[solution.equation])
    top.set(title=title, xlim=positions[[0, -1]])
    if len(first.materials) > 1:
        shade_materials(top, bottom, positions, profiles[0], first.materials)


def scale_to_fluxes(panels: Sequence[Axes], dimension: int) -> None:
    """Heat that spreads from a small spot thins out over decades."""
    fluxes = np.concatenate([curve.get_ydata() for axes in panels for curve in axes.lines])
    if dimension > 1 and any(axes.get_xscale() == "symlog" for axes in panels) and np.nanmax(fluxes) > 0:
        panels[0].set_yscale("log", nonpositive="mask")
        panels[0].set_ylim(max(np.nanmin(fluxes), 1e-5 * np.nanmax(fluxes)) / 2, 2 * np.nanmax(fluxes))
    else:
        panels[0].axhline(0, linewidth=0)  # with zero in view, a constant flux does not show its rounding


def draw_profiles(solutions: Sequence[Solution], lines: Sequence[Line], magnifies: bool) -> Figure:
    """A column for each line, on common scales. If it magnifies, a narrow peak gets logarithmic distance."""
    figure = Figure(figsize=(max(7, 0.8 + 3.3 * len(lines)), 5.6))
    tops, bottoms = figure.subplots(
        2, len(lines), sharex="col", sharey="row", squeeze=False, height_ratios=[3, 2]
    )
    dimension = solutions[0].field.dimension
    flux_unit = Unit.fitting(max(abs(solution.field.flux).max() for solution in solutions), "W/m²")
    for top, bottom, line in zip(tops, bottoms, lines, strict=True):
        draw_line(top, bottom, solutions, line, flux_unit, magnifies)
    scale_to_temperatures(tops[0], [curve.get_ydata() for top in tops for curve in top.lines])
    scale_to_fluxes(bottoms, dimension)
    bottoms[0].set_ylabel(flux_unit.label("Heat flux" if dimension == 1 else "|Heat flux|"))
    if len(solutions[0].materials) > 1:  # their names take the top
        low, high = tops[0].get_ylim()
        tops[0].set_ylim(low, high + 0.08 * (high - low))
        tops[0].legend(bbox_to_anchor=(0, 0, 1, 0.92))
    else:
        tops[0].legend()
    figure.align_labels()
    return figure
