"""The pictures that need no mesh: convergence, probes in time, and the heat of each free path."""

import itertools
import math
from collections.abc import Collection, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter

from starbte.errors import notice
from starbte.pictures.measured import Points
from starbte.pictures.solution import Bands, Convergence, Histories
from starbte.pictures.style import COLOURS, CURVES, FAINT, INK, MEASURED, Unit, plain, scale_to_temperatures

LEGEND_ROWS = 16
RISE = 2  # of the residual in one sweep, which on the same angles it does not make
EARLY = 0.02  # of a run: what happens within it is lost in linear time
MOST = 0.75  # of a history's rises and falls
FEWEST_ROWS = 5  # that make a curve


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'s' * int(number != 1)}"


def acts_early(time: np.ndarray, values: np.ndarray) -> bool:
    """Whether most of the change lies in the first moments, and after the first row, so is resolved."""
    changes, is_early = abs(np.diff(values)), time[1:] <= EARLY * time[-1]
    early = changes[is_early]
    return bool(len(early) >= FEWEST_ROWS and early.sum() > max(MOST * changes.sum(), 2 * early[0]))


def needs_logarithmic_time(runs: Collection[Histories]) -> bool:
    """A probe that hardly moves has no say."""
    curves = [(run.time, values) for run in runs for values in run.probes.values()]
    least = max((max(0.05 * np.ptp(values), 1e-11 * abs(values).max()) for _, values in curves), default=0)
    return any(acts_early(time, values) for time, values in curves if np.ptp(values) > least)


def draw_time_axis(axes: Axes, end: float, is_logarithmic: bool) -> float:
    """Returns the size of its unit."""
    if is_logarithmic:
        axes.set_xscale("log", nonpositive="mask")
        axes.xaxis.set(major_formatter=EngFormatter("s"), minor_formatter=NullFormatter())
    unit = Unit(1, "") if is_logarithmic else Unit.fitting(end, "s")
    axes.set_xlabel(unit.label("Time"))
    return unit.size


def mark_new_angles(axes: Axes, convergence: Convergence) -> None:
    """The results do not list the changes, but each raises the residual, unless it hardly matters."""
    cause = "New angles or properties" if convergence.follows_temperature else "New angles"
    floor = np.maximum(RISE * convergence.residual[:-1], convergence.tolerance)
    for number, sweep in enumerate(convergence.sweep[1:][convergence.residual[1:] > floor]):
        label = "_" * (number > 0) + cause  # an underscore keeps it out of the legend
        axes.axvline(sweep - 0.5, color=COLOURS[1], linestyle="--", linewidth=1, label=label)


def draw_residuals(axes: Axes, abscissa: np.ndarray, convergence: Convergence) -> None:
    verdict = "Converged" if convergence.converged else "Not converged"
    work = counted(convergence.sweep.max(initial=0), "sweep")
    if convergence.n_steps:
        work += f" in {counted(convergence.n_steps, 'step')}"
    if convergence.early_sweeps:
        work += f", with {convergence.early_sweeps:,} before the first"
    axes.axhline(convergence.tolerance, color=FAINT, linestyle=":", linewidth=1.2, label="Tolerance")
    axes.set_yscale("log", nonpositive="mask")
    axes.plot(
        abscissa, convergence.residual, color=COLOURS[0], marker="o" if len(abscissa) <= 60 else "", ms=3.5
    )
    axes.set(ylabel="Residual", title=f"{verdict} after {work}")
    axes.legend(frameon=True, edgecolor="none")


def draw_convergence(convergence: Convergence, logarithmic_time: bool) -> Figure:
    if convergence.time is None:
        figure = Figure(figsize=(7, 4))
        axes = figure.subplots()
        if convergence.chooses_angles:
            mark_new_angles(axes, convergence)
        draw_residuals(axes, convergence.sweep, convergence)
        axes.set(xlabel="Sweep", xlim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        return figure

    edges = np.r_[0, convergence.time]
    step_unit = Unit.fitting(np.diff(edges), "s")
    sweeps = np.diff(convergence.sweep, prepend=convergence.early_sweeps)
    # Where a row covers several steps, the files do not hold their lengths.
    divided = convergence.n_steps > len(convergence.time)
    stairs = (
        {"Sweeps between reported times": sweeps}
        if divided
        else {"Sweeps a step": sweeps, step_unit.label("Step"): np.diff(edges) / step_unit.size}
    )

    figure = Figure(figsize=(7, 6))
    residuals, *others = figure.subplots(1 + len(stairs), sharex=True)
    unit = draw_time_axis(others[-1], edges[-1], logarithmic_time)
    draw_residuals(residuals, convergence.time / unit, convergence)
    if divided:
        residuals.set_ylabel("Residual at reported times")
    for axes, (label, values) in zip(others, stairs.items(), strict=True):
        axes.plot((edges / unit).repeat(2)[1:-1], values.repeat(2), color=COLOURS[0])
        axes.set(ylabel=label, ylim=(0, 1.1 * values.max(initial=1)))
    if not logarithmic_time:
        others[-1].set_xlim(0, None)
    elif not divided:  # the steps span decades too
        others[-1].set_yscale("log")
        others[-1].autoscale(axis="y")
    figure.align_ylabels()
    return figure


def draw_histories(
    by_equation: Mapping[str, Histories], measured: Mapping[str, Points], logarithmic_time: bool
) -> Figure:
    """A colour for each probe, and a style of line for each equation if there are two."""
    names = list(next(iter(by_equation.values())).probes)
    columns = math.ceil((len(names) + 3) / LEGEND_ROWS)
    figure = Figure(figsize=(6.5 + columns * (0.7 + 0.09 * min(max(map(len, names)), 36)), 4.2))
    axes = figure.subplots()
    unit = draw_time_axis(axes, max(each.time[-1] for each in by_equation.values()), logarithmic_time)
    colours = dict(zip(names, itertools.cycle(COLOURS), strict=False))
    for equation, histories in by_equation.items():
        for name in filter(histories.probes.__contains__, names):
            style = (CURVES[equation] if len(by_equation) > 1 else {}) | {"color": colours[name]}
            axes.plot(histories.time / unit, histories.probes[name], **style)
    for name, points in measured.items():
        axes.errorbar(points.place / unit, points.value, points.error, color=colours[name], **MEASURED)
    scale_to_temperatures(axes, [np.array(curve.get_ydata(), float) for curve in axes.lines])
    axes.set_xmargin(0)
    if logarithmic_time and any((points.place <= 0).any() for points in measured.values()):
        notice("logarithmic time leaves out the points measured at or before 0; --zoom none shows them")

    keys = [(Line2D([], [], color=colour), plain(name)) for name, colour in colours.items()]
    if len(by_equation) > 1:
        keys += [(Line2D([], [], **CURVES[name] | {"color": INK}), name) for name in by_equation]
    if measured:
        keys.append(
            (Line2D([], [], linestyle="", marker="s", color=INK, markerfacecolor="white"), "Measured")
        )
    legend = axes.legend(
        [line for line, _ in keys], ["-"] * len(keys), loc="upper left", bbox_to_anchor=(1, 1), ncols=columns
    )
    for text, (_, name) in zip(legend.get_texts(), keys, strict=True):
        text.set_text(name)  # only now, since a legend drops labels that start with an underscore
    return figure


def draw_bands(each: Axes, accumulated: Axes, bands: Bands, limits: tuple[float, float]) -> None:
    steps = np.r_[limits[0], bands.free_path, limits[1]]
    size = 5 if len(bands.free_path) <= 40 else 2
    for shares, label, style in (
        (bands.bulk_share, "In the bulk", {"color": FAINT, "linestyle": "--", "linewidth": 1.3}),
        (bands.heat_share, "In this body", {"color": COLOURS[0]}),
    ):
        if shares.any():
            each.plot(bands.free_path, shares, marker="o", markersize=size, **style)
            totals = np.r_[0, shares.cumsum(), shares.sum()]
            accumulated.plot(steps, totals, drawstyle="steps-post", label=label, **style)
    for axes, label in (
        (each, "Share of the heat in each band"),
        (accumulated, "Share up to this free path"),
    ):
        axes.axhline(0, linewidth=0)
        axes.set(xscale="log", xlim=limits, xlabel="Mean free path", ylabel=label)
        axes.xaxis.set(major_formatter=EngFormatter("m"), minor_formatter=NullFormatter())
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    accumulated.legend()


def draw_free_paths(materials: Mapping[str, Bands]) -> Figure:
    """A row for each material."""
    figure = Figure(figsize=(10, 0.4 + 3.4 * len(materials)))
    paths = np.concatenate([bands.free_path for bands in materials.values()])
    reach = max(2, np.sqrt(100 * paths.min() / paths.max()))  # two decades at least, for their labels
    rows = figure.subplots(len(materials), 2, squeeze=False)
    for (each, accumulated), (name, bands) in zip(rows, materials.items(), strict=True):
        draw_bands(each, accumulated, bands, (paths.min() / reach, paths.max() * reach))
        each.set_title(plain(name) + ("" if bands.heat_share.any() else ": no heat flows"))
    return figure
