"""The heat flux along a case's gradient, across its film or over its wire's section."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from starbte.pictures.body import draw_body
from starbte.pictures.frame import Frame
from starbte.pictures.names import name_materials
from starbte.pictures.solution import Solution
from starbte.pictures.spot import Window
from starbte.pictures.streams import average_at_corners
from starbte.pictures.style import CURVES, Unit, caption

LABEL = "Heat flux down the gradient"


def draw_across_film(fluxes: Sequence[tuple[Solution, np.ndarray]], unit: Unit) -> Figure:
    figure = Figure(figsize=(7, 4))
    axes = figure.subplots()
    metres = Unit.fitting(fluxes[0][0].field.points, "m")
    for solution, flux in fluxes:
        centres = solution.field.points[solution.field.simplices, 0].mean(axis=1) / metres.size
        order = centres.argsort()
        axes.plot(
            centres[order], flux[order] / unit.size, label=caption(solution), **CURVES[solution.equation]
        )
    axes.axhline(0, linewidth=0)
    walls = np.sort(fluxes[0][0].field.points[:, 0])[[0, -1]] / metres.size
    axes.set(xlabel=metres.label("x"), xlim=walls, ylabel=unit.label(LABEL))
    axes.legend()
    return figure


def draw_over_section(solution: Solution, flux: np.ndarray, unit: Unit) -> Figure:
    field = solution.field
    frame = Frame.of(Window.around(field.corners([0, 1])), [0, 1])
    values = average_at_corners(field, frame, flux[:, None] / unit.size)
    shades = matplotlib.colormaps["viridis"].resampled(32)
    colours = matplotlib.cm.ScalarMappable(Normalize(0, values.max()), shades)
    width, height = frame.inches
    figure = Figure(figsize=(max(width + 2.2, 5.5), height + 1.1), layout="compressed")
    axes = figure.subplots()
    draw_body(axes, frame, field, values, colours)
    name_materials([axes], [frame], field, solution.materials)
    frame.fit(axes)
    axes.set_title(caption(solution))
    figure.colorbar(colours, ax=axes, label=unit.label(LABEL), pad=0.03).outline.set_visible(False)
    return figure


def draw_flux_along(solutions: Sequence[Solution]) -> Figure:
    """A section shows only the first, since Fourier's law gives each material one colour."""
    fluxes = [(each, each.flux_along) for each in solutions if each.flux_along is not None]
    if solutions[0].field.dimension == 2:
        return draw_over_section(*fluxes[0], Unit.fitting(fluxes[0][1], "W/m²"))
    return draw_across_film(fluxes, Unit.fitting(max(flux.max() for _, flux in fluxes), "W/m²"))
