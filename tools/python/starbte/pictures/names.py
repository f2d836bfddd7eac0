"""Writes the materials' names on a map."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation
from numpy.lib.stride_tricks import sliding_window_view

from starbte.pictures.field import Field
from starbte.pictures.frame import Frame
from starbte.pictures.style import INK, plain

SAMPLES_PER_INCH = 40
LETTER = np.array([0.15, 0.075])  # inches: its height and width
GAP = 0.04  # inches, around a name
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


def tag_size(text: str, rotation: float = 0) -> np.ndarray:
    """Its width and height in inches."""
    lines = text.splitlines() or [""]
    inches = LETTER * [len(lines), max(map(len, lines)) + 1]
    return inches if rotation else inches[::-1]


def write_within(axes: Axes, mask: np.ndarray, text: str) -> bool:
    """Level, or else upright. False if neither fits."""
    for rotation in (0, 90):
        if (place := roomiest(mask, tag_size(text, rotation)[::-1])) is not None:
            axes.text(*place, text, rotation=rotation, transform=axes.transAxes, **TAG)
            return True
    return False


def obstacles(axes: Axes, frame: Frame) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The centres and sizes of boxes, in inches, that cover the names so far and their leaders."""
    for tag in axes.texts:
        centre = frame.inches * tag.get_position()
        yield centre, tag_size(tag.get_text(), tag.get_rotation())
        if isinstance(tag, Annotation):
            yield from ((place, np.zeros(2)) for place in np.linspace(centre, frame.inches * tag.xy, 12))


def free_place(axes: Axes, frame: Frame, body: np.ndarray, target: np.ndarray, text: str) -> np.ndarray:
    """For a name near its target in the unit square: within the panel, clear of others, best off the body."""
    size, turns = tag_size(text), np.exp(2j * np.pi * (np.arange(16) + 0.5) / 16)
    directions = np.c_[turns.real, turns.imag]
    offsets = np.vstack([directions * (size / 2 + reach) for reach in (0.2, 0.35, 0.5, 0.7)])
    places = frame.inches * target + offsets
    leaders = np.linspace(frame.inches * target, places, 12)
    clashes = (abs(places - frame.inches / 2) > (frame.inches - size) / 2).any(axis=1) * 20.0
    for centre, other in obstacles(axes, frame):
        clashes += 10 * (abs(places - centre) < (size + other) / 2 + GAP).all(axis=1)
        clashes += 2 * (abs(leaders - centre) < other / 2 + GAP).all(axis=2).any(axis=0)
    for side in (-0.5, 0, 0.5):
        shares = ((places + side * size) / frame.inches).clip(0, 0.999)
        clashes += 0.15 * body[tuple((shares[:, ::-1] * body.shape).astype(int).T)]
    return places[(clashes + np.linalg.norm(offsets, axis=1)).argmin()] / frame.inches


def target_in(frame: Frame, centres: np.ndarray) -> np.ndarray | None:
    """One of a material's centres, in the unit square; None if the frame has none."""
    shown = (centres[frame.window.holds(centres)] - frame.window.lower) / frame.window.extent
    if len(shown) == 0:
        return None
    # Off the middle, where the layers of a stack would all be pointed at in one place.
    wanted = np.quantile(shown, [0.15, 0.5], axis=0).diagonal()
    return shown[np.linalg.norm(shown - wanted, axis=1).argmin()]


def point_at(axes: Axes, frame: Frame, body: np.ndarray, target: np.ndarray, text: str) -> None:
    """The leader is dark, edged with white and ends in a dot: it shows on any colour, and is no flux line."""
    edged = [withStroke(linewidth=2.2, foreground="white")]
    line = {"arrowstyle": "-", "color": INK, "linewidth": 0.9, "shrinkA": 0, "shrinkB": 0}
    place = free_place(axes, frame, body, target, text)
    axes.annotate(text, target, place, "axes fraction", arrowprops=line | {"path_effects": edged}, **TAG)
    axes.plot(*target, "o", color=INK, mec="white", mew=0.5, ms=3.5, transform=axes.transAxes, zorder=7)


def name_materials(panels: Sequence[Axes], frames: Sequence[Frame], field: Field, names: list[str]) -> None:
    """Within each, wherever it has the room. One too thin in all panels is pointed at in the closest."""
    if len(names) < 2:
        return
    numbers = field.material[:, None, None].repeat(3, axis=1)
    images = [frame.sample(field, numbers, SAMPLES_PER_INCH)[..., 0] for frame in frames]
    views = list(zip(panels, frames, images, strict=True))
    thin = {}
    for material in np.unique(field.material):
        text = plain(names[material], 16)
        written = [write_within(axes, image == material, text) for axes, _, image in views]
        if not any(written):
            thin[material] = text
    for material, text in thin.items():  # last, since these can give way
        centres = field.corners(frames[0].axes)[field.material == material].mean(axis=1)
        for axes, frame, image in views[::-1]:
            if (target := target_in(frame, centres)) is not None:
                point_at(axes, frame, np.isfinite(image), target, text)
                break
