"""Writes the materials' names on a map."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.lib.stride_tricks import sliding_window_view

from starbte.pictures.field import Field
from starbte.pictures.frame import Frame
from starbte.pictures.mesh import measures
from starbte.pictures.style import INK, plain

SAMPLES_PER_INCH = 40
LETTER = np.array([0.15, 0.075])  # inches: its height and width
TAG = {
    "size": "small",
    "color": INK,
    "ha": "center",
    "va": "center",
    "zorder": 6,
    "bbox": {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.85, "linewidth": 0},
}


def erode(mask: np.ndarray, reach: Sequence[int]) -> np.ndarray:
    """The pixels whose neighbours are all set, within so many rows and columns."""
    for axis, count in enumerate(reach):
        padded = np.pad(mask, [(count * (each == axis),) * 2 for each in range(2)])
        mask = sliding_window_view(padded, 2 * count + 1, axis).all(axis=-1)
    return mask


def roomiest(mask: np.ndarray, inches: np.ndarray) -> np.ndarray | None:
    """Where in the unit square a box of that height and width has the most room; None if it fits nowhere."""
    mask = erode(mask, (inches * SAMPLES_PER_INCH / 2).astype(int).tolist())
    if not mask.any():
        return None
    while (inner := erode(mask, (1, 1))).any():
        mask = inner
    places = np.argwhere(mask)
    return ((places[len(places) // 2] + 0.5) / mask.shape)[::-1]


def write_within(axes: Axes, mask: np.ndarray, text: str) -> bool:
    """Level, or else upright. False if neither fits."""
    lines = text.splitlines() or [""]
    inches = LETTER * [len(lines), max(map(len, lines)) + 1]
    for rotation, box in ((0, inches), (90, inches[::-1])):
        if (place := roomiest(mask, box)) is not None:
            axes.text(*place, text, rotation=rotation, transform=axes.transAxes, **TAG)
            return True
    return False


def point_at(panels: Sequence[Axes], frames: Sequence[Frame], field: Field, material: int, text: str) -> None:
    """From towards the middle of the closest panel that has the material."""
    corners = field.corners(frames[0].axes)[field.material == material]
    centres = corners.mean(axis=1)[measures(corners).argsort()]
    for axes, frame in zip(panels[::-1], frames[::-1], strict=True):
        if len(shown := centres[frame.window.holds(centres)]):
            place = (shown[-1] - frame.window.lower) / frame.window.extent
            n_earlier = sum(hasattr(other, "arrow_patch") for other in axes.texts)  # to stay clear of them
            offset = np.where(place < 0.5, 1, -1) * [26, 16 + 13 * n_earlier]
            line = {"arrowstyle": "-", "color": "white", "shrinkA": 0, "shrinkB": 0}
            axes.annotate(text, place, offset, "axes fraction", "offset points", line, **TAG)
            return


def name_materials(panels: Sequence[Axes], frames: Sequence[Frame], field: Field, names: list[str]) -> None:
    """Within each, wherever it has the room. One that is too thin in all panels is pointed at."""
    if len(names) < 2:
        return
    numbers = field.material[:, None, None].repeat(3, axis=1)
    images = [frame.sample(field, numbers, SAMPLES_PER_INCH)[..., 0] for frame in frames]
    for material in np.unique(field.material):
        text = plain(names[material], 16)
        written = [
            write_within(axes, image == material, text) for axes, image in zip(panels, images, strict=True)
        ]
        if not any(written):
            point_at(panels, frames, field, material, text)
