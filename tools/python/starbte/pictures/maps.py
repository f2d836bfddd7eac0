"""The map of the temperature, with lines along the heat flux."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from starbte.pictures.cuts import Plane, section
from starbte.pictures.field import Field
from starbte.pictures.mesh import measures
from starbte.pictures.ragged import sum_by
from starbte.pictures.raster import rasterise
from starbte.pictures.solution import Solution
from starbte.pictures.style import FAINT, INK, Unit, caption, coordinate, temperature_range, with_unit

LONGEST, STRETCHED = 6, 3  # a body more slender than the first ratio is stretched to the second
PIXELS_PER_INCH = 260
FLUX_SAMPLES_PER_INCH = 50


@dataclass(frozen=True)
class Frame:
    """The rectangle that the panels show."""

    axes: list[int]  # of the mesh
    lower: np.ndarray  # m
    extent: np.ndarray  # m
    inches: np.ndarray
    units: list[Unit]

    @staticmethod
    def around(field: Field, axes: list[int]) -> "Frame":
        points = field.points[:, axes][field.simplices.ravel()]
        lower, extent = points.min(axis=0), np.ptp(points, axis=0)
        shape = extent / extent.max()
        reach = abs(points).max(axis=0)
        if shape.min() < 1 / LONGEST:
            shape = np.maximum(shape, 1 / STRETCHED)
        else:
            reach[:] = reach.max()
        inches = shape * min(7 / shape[0], 4.2 / shape[1])
        return Frame(axes, lower, extent, inches, [Unit.fitting(length, "m") for length in reach])

    @property
    def stretch(self) -> np.ndarray:
        """How much each axis is magnified."""
        scale = self.inches / self.extent
        return scale / scale.min()

    def in_units(self, lengths: np.ndarray) -> np.ndarray:
        return lengths / [unit.size for unit in self.units]

    @property
    def limits(self) -> np.ndarray:
        """[axis, end], in the axes' units."""
        return self.in_units(np.array([self.lower, self.lower + self.extent])).T

    def sample(self, field: Field, values: np.ndarray, per_inch: int) -> np.ndarray:
        corners = ((field.points[:, self.axes] - self.lower) / self.extent)[field.simplices]
        return rasterise(corners, values, *np.ceil(per_inch * self.inches).astype(int))


def borders(field: Field) -> tuple[np.ndarray, np.ndarray]:
    """The edges [edge, end] that bound the triangles, and those between regions."""
    edges = np.sort(field.simplices[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2), axis=1).astype(np.int64)
    keys = edges[:, 0] * len(field.points) + edges[:, 1]
    order = keys.argsort()
    edges, region = edges[order], field.region[order // 3]
    twins = np.diff(keys[order]) == 0
    return edges[~(np.r_[twins, False] | np.r_[False, twins])], edges[1:][twins & (np.diff(region) != 0)]


def average_at_corners(field: Field, frame: Frame, values: np.ndarray) -> np.ndarray:
    """From [triangle, value] to [triangle, corner, value], which is continuous."""
    areas = measures(field.points[:, frame.axes][field.simplices])[:, None]
    weighted = np.hstack([areas, areas * values]).repeat(3, axis=0)
    sums = sum_by(field.simplices.ravel(), weighted, len(field.points))
    return (sums[:, 1:] / np.maximum(sums[:, :1], np.finfo(float).tiny))[field.simplices]


def sample_flux(field: Field, frame: Frame) -> np.ndarray:
    """The flux along the map [row, column, axis], averaged so that its lines have no kinks."""
    flux = frame.sample(field, average_at_corners(field, frame, field.flux), FLUX_SAMPLES_PER_INCH)

    # Where heat rests, or crosses the plane squarely, the direction along it is only noise.
    noise = np.maximum(0.02 * np.linalg.norm(flux, axis=2), 1e-6 * abs(field.flux).max())
    along = flux[..., frame.axes]
    return np.where((np.linalg.norm(along, axis=2) > noise)[..., None], along, np.nan)


def seeds(density: np.ndarray) -> np.ndarray:
    """Starts for lines in the unit square: from just within its edges inwards, which makes them long."""
    inner = (np.linspace(0, 1, int(30 * each))[1:-1] for each in density)  # Matplotlib's grid of free places
    places = np.stack(np.meshgrid(*inner), axis=2).reshape(-1, 2)
    return places[np.minimum(places, 1 - places).min(axis=1).argsort(kind="stable")]


def draw_flux(axes: Axes, frame: Frame, flux: np.ndarray, strongest: float) -> None:
    centres = [
        low + (high - low) * (np.arange(n) + 0.5) / n
        for (low, high), n in zip(frame.limits, flux.shape[1::-1], strict=True)
    ]
    strength = np.nan_to_num(np.linalg.norm(flux, axis=2)) / strongest
    u, v = np.moveaxis(frame.in_units(flux / strongest), 2, 0)
    density = np.maximum(0.18 * frame.inches, 0.25)
    axes.streamplot(
        *centres,
        u,
        v,
        density=tuple(density),
        start_points=frame.in_units(frame.lower + frame.extent * seeds(density)),
        linewidth=0.3 + 0.8 * np.sqrt(strength),
        color="white",
        arrowsize=0.7,
        minlength=0.15,
    )


def draw_body(
    axes: Axes, frame: Frame, field: Field, values: np.ndarray, colours: matplotlib.cm.ScalarMappable
) -> None:
    """The values are [triangle, corner, 1]."""
    axes.imshow(
        frame.sample(field, values, PIXELS_PER_INCH)[..., 0],
        cmap=colours.cmap,
        norm=colours.norm,
        origin="lower",
        extent=frame.limits.ravel(),
        aspect="auto",
        interpolation="antialiased",
        interpolation_stage="rgba",
    )
    points = frame.in_units(field.points[:, frame.axes])
    for edges, colour, width in zip(borders(field), (INK, "#b8b8b8"), (0.9, 0.7), strict=True):
        lines = LineCollection(points[edges], colors=colour, linewidths=width, capstyle="round", zorder=3)
        axes.add_collection(lines).set_clip_on(False)


def colour_scale(fields: Sequence[Field]) -> matplotlib.cm.ScalarMappable:
    """Steps of colour between round temperatures, so that their edges are isotherms."""
    low, high = temperature_range([field.temperature for field in fields])
    margin = 1e-3 * (high - low)  # a trace of overshoot does not earn a step of its own
    step = np.diff(MaxNLocator(40, steps=[1, 2, 2.5, 5, 10]).tick_values(0, high - low))[0]
    first, last = np.floor((low + margin) / step), np.ceil((high - margin) / step)
    shades = matplotlib.colormaps["inferno"](np.linspace(0.14, 0.93, int(last - first)))
    return matplotlib.cm.ScalarMappable(Normalize(first * step, last * step), ListedColormap(shades))


def describe_range(field: Field, colours: matplotlib.cm.ScalarMappable) -> str:
    """A cooler panel may fill only a step or two of the common scale."""
    decimals = max(0, math.ceil(2 - math.log10(colours.norm.vmax - colours.norm.vmin)))
    return f"{field.temperature.min():.{decimals}f} to {field.temperature.max():.{decimals}f} K"


def draw_map(solutions: Sequence[Solution], plane: Plane | None) -> Figure:
    """A panel for each solution, on one scale. A 3D body needs a plane."""
    fields = [section(solution.field, plane) if plane else solution.field for solution in solutions]
    frame = Frame.around(fields[0], plane.axes if plane else [0, 1])
    colours = colour_scale(fields)
    fluxes = [sample_flux(field, frame) for field in fields]
    strongest = max(np.nanmax(np.linalg.norm(flux, axis=2), initial=0) for flux in fluxes)

    width, height = frame.inches
    rows, columns = (len(fields), 1) if width > 1.35 * height else (1, len(fields))
    size = max(columns * (max(width, 2.2) + 0.3) + 1.9, 5.5), rows * (height + 0.45) + 0.85
    figure = Figure(figsize=size, layout="compressed")
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    x_label, y_label = (unit.label("xyz"[axis]) for unit, axis in zip(frame.units, frame.axes, strict=True))
    joint = ": " if width > 0.075 * (len(caption(solutions[0])) + 24) else "\n"
    for axes, solution, field, flux in zip(panels, solutions, fields, fluxes, strict=True):
        draw_body(axes, frame, field, field.temperature[..., None], colours)
        if strongest > 0:
            draw_flux(axes, frame, flux, strongest)
        axes.set(xlim=frame.limits[0], ylim=frame.limits[1], xlabel=x_label, ylabel=y_label)
        axes.set(box_aspect=height / width, title=caption(solution) + joint + describe_range(field, colours))
        axes.grid(False)
        axes.spines[:].set_position(("outward", 5))
        axes.label_outer()
    bar = figure.colorbar(colours, ax=panels, label="Temperature (K)", aspect=7 * rows * height, pad=0.03)
    bar.outline.set_visible(False)

    notes = []
    if plane:
        depth = np.ptp(solutions[0].field.points[:, plane.axis])
        notes.append(f"Cut at {'xyz'[plane.axis]} = {coordinate(plane.position, depth)}.")
    if strongest > 0:
        notes.append(f"Lines follow the heat flux, and are widest at {with_unit(strongest, 'W/m²')}.")
    if frame.stretch.max() > 1.01:
        notes.append(
            f"{'xyz'[frame.axes[frame.stretch.argmax()]]} is stretched {frame.stretch.max():,.0f} times."
        )
    figure.supxlabel("  ".join(notes), color=FAINT)
    return figure
