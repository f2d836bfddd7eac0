"""A body in a map: its colours, and the outlines of its walls, materials and regions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection

from starbte.pictures.field import Field
from starbte.pictures.frame import Frame
from starbte.pictures.style import INK

PIXELS_PER_INCH = 260
OUTLINES = [(INK, 0.9), ("#b8b8b8", 0.7), ("#35d0e0", 1.2)]  # the last is in no scale of colours


def borders(field: Field) -> list[np.ndarray]:
    """The edges [edge, end] that bound the triangles, those between regions, and those between materials."""
    edges = np.sort(field.simplices[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2), axis=1).astype(np.int64)
    keys = edges[:, 0] * len(field.points) + edges[:, 1]
    order = keys.argsort()
    edges, twins = edges[order], np.diff(keys[order]) == 0
    inner = [edges[1:][twins & (np.diff(kind[order // 3]) != 0)] for kind in (field.region, field.material)]
    return [edges[~(np.r_[twins, False] | np.r_[False, twins])], *inner]


def draw_body(axes: Axes, frame: Frame, field: Field, values: np.ndarray, colours: ScalarMappable) -> None:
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
    points = field.points[:, frame.axes]
    is_cropped = not frame.window.holds(field.corners(frame.axes)).all()
    for edges, (colour, width) in zip(borders(field), OUTLINES, strict=True):
        lines = LineCollection(
            frame.in_units(points[edges]), colors=colour, linewidths=width, capstyle="round", zorder=3
        )
        axes.add_collection(lines).set_clip_on(is_cropped)
