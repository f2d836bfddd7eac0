"""The map of the temperature: a panel for each solution in each window."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from starbte.pictures.body import draw_body
from starbte.pictures.cuts import Plane, section
from starbte.pictures.field import Field
from starbte.pictures.frame import Frame
from starbte.pictures.names import name_materials
from starbte.pictures.scales import colour_scales, overflow, temperatures_around, temperatures_in
from starbte.pictures.solution import Solution
from starbte.pictures.spot import Window
from starbte.pictures.streams import draw_flux, sample_flux
from starbte.pictures.style import FAINT, INK, caption, coordinate, temperature_range, with_unit

LABEL = "Temperature (K)"
SHARED_ROOM = (2.7, 2.7)  # inches, for a panel beside others of its solution


def lay_out_whole(frame: Frame, n_solutions: int) -> tuple[Figure, np.ndarray]:
    """The panels [solution, 1] stand side by side, unless they are wide."""
    width, height = frame.inches
    rows, columns = (n_solutions, 1) if width > 1.35 * height else (1, n_solutions)
    size = max(columns * (max(width, 2.2) + 0.3) + 1.9, 5.5), rows * (height + 0.45) + 0.85
    figure = Figure(figsize=size, layout="compressed")
    return figure, figure.subplots(rows, columns, squeeze=False).reshape(-1, 1)


def lay_out_windows(frames: Sequence[Frame], n_solutions: int) -> tuple[Figure, np.ndarray]:
    """The panels [solution, window], in rows and columns."""
    widths, heights = np.transpose([frame.inches for frame in frames])
    figure = Figure(figsize=(sum(widths + 1.55) + 0.3, n_solutions * (heights.max() + 0.65) + 0.9))
    return figure, figure.subplots(n_solutions, len(frames), squeeze=False, width_ratios=widths)


def mark_window(axes: Axes, frame: Frame, window: Window) -> None:
    lower, extent = frame.in_units(window.lower), frame.in_units(window.extent)
    box = Rectangle(lower, *extent, fill=False, edgecolor="white", linewidth=0.8, zorder=5, clip_on=False)
    axes.add_patch(box).set_path_effects([withStroke(linewidth=2, foreground=INK)])


def draw_own_bar(axes: Axes, frame: Frame, colours: ScalarMappable, **style: str) -> None:
    gap, width = np.array([0.1, 0.14]) / frame.inches[0]
    inset = axes.inset_axes((1 + gap, 0, width, 1))
    inset.grid(False)
    axes.figure.colorbar(colours, cax=inset, **style).outline.set_visible(False)


def draw_common_bar(figure: Figure, panels: np.ndarray, frame: Frame, colours: ScalarMappable) -> None:
    height = frame.inches[1] * len({axes.get_subplotspec().rowspan.start for axes in panels})
    figure.colorbar(colours, ax=panels, label=LABEL, aspect=7 * height, pad=0.03).outline.set_visible(False)


def draw_colours(
    figure: Figure, panels: np.ndarray, fields: Sequence[Field], frame: Frame, closer: Window | None
) -> bool:
    """True if one bar serves the figure. A closer window's part would take all colours, so is left off."""
    scales = colour_scales(
        [
            temperatures_around(field, frame, closer) if closer else temperatures_in(field, frame)
            for field in fields
        ]
    )
    has_one_bar = len(panels) == len(figure.axes) and all(colours is scales[0] for colours in scales)
    for axes, field, colours in zip(panels, fields, scales, strict=True):
        draw_body(axes, frame, field, field.temperature[..., None], colours)
        if not has_one_bar:
            extend = overflow(colours, temperatures_in(field, frame))
            draw_own_bar(axes, frame, colours, label="" if closer else LABEL, extend=extend)
    if has_one_bar:
        draw_common_bar(figure, panels, frame, scales[0])
    return has_one_bar


def draw_streams(panels: np.ndarray, fields: Sequence[Field], frame: Frame) -> float:
    """Returns the flux of the widest line."""
    fluxes = [sample_flux(field, frame) for field in fields]
    strongest = max(np.nanmax(np.linalg.norm(flux, axis=2), initial=0) for flux in fluxes)
    if strongest > 0:
        for axes, flux in zip(panels, fluxes, strict=True):
            draw_flux(axes, frame, flux, strongest)
    return float(strongest)


def write_titles(
    panels: np.ndarray, solutions: Sequence[Solution], fields: Sequence[Field], frame: Frame
) -> None:
    shown = [temperatures_in(field, frame) for field in fields]
    low, high = temperature_range(shown)
    decimals = max(0, math.ceil(2 - math.log10(high - low) - 1e-3))
    joint = ": " if frame.inches[0] > 0.075 * (len(caption(solutions[0])) + 24) else "\n"
    for axes, solution, values in zip(panels, solutions, shown, strict=True):
        axes.set_title(
            f"{caption(solution)}{joint}{values.min():.{decimals}f} to {values.max():.{decimals}f} K"
        )


def describe_stretch(frames: Sequence[Frame]) -> list[str]:
    places = [[""], [" on the left", " on the right"], [" on the left", " in the middle", " on the right"]]
    return [
        f"{'xyz'[frame.axes[frame.stretch.argmax()]]} is stretched {frame.stretch.max():,.0f} times{place}."
        for frame, place in zip(frames, places[len(frames) - 1], strict=True)
        if frame.stretch.max() > 1.01
    ]


def write_notes(figure: Figure, notes: Sequence[str]) -> None:
    lines = [""]
    for note in notes:
        if len(lines[-1]) + len(note) > 16 * figure.get_figwidth():
            lines.append("")
        lines[-1] += f" {note} "
    figure.supxlabel("\n".join(lines), color=FAINT)


def draw_map(solutions: Sequence[Solution], plane: Plane | None, windows: Sequence[Window]) -> Figure:
    """Each window lies within the one before. A 3D body needs a plane."""
    fields = [section(solution.field, plane) if plane else solution.field for solution in solutions]
    axes_of_mesh = plane.axes if plane else [0, 1]
    if len(windows) == 1:
        frames = [Frame.of(windows[0], axes_of_mesh)]
        figure, panels = lay_out_whole(frames[0], len(fields))
    else:
        frames = [Frame.of(window, axes_of_mesh, SHARED_ROOM) for window in windows]
        figure, panels = lay_out_windows(frames, len(fields))

    shared, strongest = [], []
    for column, frame, closer in zip(panels.T, frames, [*windows[1:], None], strict=True):
        shared.append(draw_colours(figure, column, fields, frame, closer))
        strongest.append(draw_streams(column, fields, frame))
        write_titles(column, solutions, fields, frame)
        for axes in column:
            frame.fit(axes)
            if closer:
                mark_window(axes, frame, closer)
            if len(frames) == 1:
                axes.label_outer()
    for row, field in zip(panels, fields, strict=True):
        name_materials(row, frames, field, solutions[0].materials)

    notes = []
    if plane:
        depth = np.ptp(solutions[0].field.points[:, plane.axis])
        notes.append(f"Cut at {'xyz'[plane.axis]} = {coordinate(plane.position, depth)}.")
    if len(frames) > 1:
        notes.append("Each box is enlarged to its right.")
    if strongest[-1] > 0:
        widest = with_unit(strongest[-1], "W/m²") + " on the right" * (len(frames) > 1)
        notes.append(f"Lines follow the heat flux, and are widest at {widest}.")
    if not all(shared):
        notes.append("The scales of colour differ.")
    write_notes(figure, notes + describe_stretch(frames))
    return figure
