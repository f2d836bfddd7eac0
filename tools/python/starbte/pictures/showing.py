"""A result's pictures as figures of pyplot, which a notebook shows and a script may."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.figure import Figure

from starbte.errors import BadInput
from starbte.pictures.options import Options
from starbte.pictures.selection import draw_result
from starbte.pictures.style import house_style
from starbte.results import Result


def as_typed(numbers: object) -> str:
    return ",".join(map(str, np.ravel(np.array(numbers, object))))


def show(
    result: Result,
    fourier: Result | None,
    slices: Sequence[tuple[str, float]],
    lines: Sequence[tuple[Sequence[float], Sequence[float]]],
    zoom: str | Sequence[float],
    measured: str | os.PathLike[str] | None,
) -> list[Figure]:
    if not isinstance(fourier, Result | None):
        raise BadInput(
            f"fourier must be a result, of the model with solver.equation 'fourier', not {fourier!r}"
        )
    options = Options(
        [f"{axis}={position}" for axis, position in slices],
        [f"{as_typed(start)}:{as_typed(end)}" for start, end in lines],
        as_typed(zoom),
        None if measured is None else Path(measured),
    )
    with house_style():
        figures = dict(draw_result(result, options, fourier))
        for name, figure in figures.items():
            figure.draw_without_rendering()  # its ticks take their style when they are first drawn
            figure.set_label(name)
    return [pyplot.figure(FigureClass=lambda made=figure, **_: made) for figure in figures.values()]
