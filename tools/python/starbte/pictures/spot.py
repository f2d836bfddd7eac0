"""Finds a hot spot that is too small to be seen in its body, and the windows that close in on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from starbte.pictures.cuts import Profile, axis_lines, profile
from starbte.pictures.field import Field
from starbte.pictures.style import temperature_range

DEPTH = 0.2  # of the body's range of temperatures: how far below its peak a spot ends
SMALL = 1 / 40  # of a length: a narrower spot is lost in it
SURROUNDINGS = 5  # a window's width, in widths of its spot
LONGEST_LEAP = 40  # a greater magnification loses the reader, and gets a window in between


@dataclass(frozen=True)
class Window:
    """A rectangle in the plane of a map, m."""

    lower: np.ndarray
    extent: np.ndarray

    @staticmethod
    def around(corners: np.ndarray) -> "Window":
        """The bounds of triangles [triangle, corner, axis]."""
        return Window(corners.min(axis=(0, 1)), np.ptp(corners, axis=(0, 1)))

    @property
    def upper(self) -> np.ndarray:
        return self.lower + self.extent

    @property
    def centre(self) -> np.ndarray:
        return self.lower + self.extent / 2

    def holds(self, points: np.ndarray) -> np.ndarray:
        return (abs(points - self.centre) / self.extent <= 0.5 + 1e-9).all(axis=-1)

    def meets(self, corners: np.ndarray) -> np.ndarray:
        """Whether the bounds of each triangle reach into it."""
        return ((corners.min(axis=1) < self.upper) & (corners.max(axis=1) > self.lower)).all(axis=1)

    def part(self, centre: np.ndarray, extent: np.ndarray) -> "Window":
        """As near to that centre and extent as fits within."""
        extent = np.minimum(extent, self.extent)
        return Window(np.clip(centre - extent / 2, self.lower, self.upper - extent), extent)


def hot_span(field: Field, along: Profile) -> np.ndarray:
    """The shares of a line between which it stays near its peak, and within the body."""
    low, high = temperature_range([field.temperature])
    peak = np.nanargmax(along.temperature)
    beyond = np.flatnonzero(~(along.temperature > along.temperature[peak] - DEPTH * (high - low)))
    ends = np.array(
        [beyond[beyond < peak].max(initial=0), beyond[beyond > peak].min(initial=len(along.share) - 1)]
    )
    return along.share[ends + np.isnan(along.share[ends]) * [1, -1]]


def hot_window(field: Field, shown: Field, axes: Sequence[int]) -> Window | None:
    """Round the hottest spot of a field's map or section; None if the whole shows it well enough."""
    corners = shown.corners(axes)
    whole = Window.around(corners)
    hottest = shown.simplices[shown.temperature.sum(axis=1).argmax()]
    lines = axis_lines(field, shown.points[hottest].mean(axis=0))
    shares = np.array([hot_span(field, profile(field, lines[axis])) for axis in axes])
    spans = (field.points.min(axis=0)[axes] + shares.T * np.ptp(field.points, axis=0)[axes]).T
    widths = spans[:, 1] - spans[:, 0]
    small = widths < SMALL * whole.extent
    if not small.any() or not widths.all():
        return None
    # A spot gets a square. A hot layer keeps its length, and is stretched across.
    extent = np.where(small, widths[small].max(), widths) * SURROUNDINGS
    centred = whole.part(spans.mean(axis=1), extent)
    body = Window.around(corners[centred.meets(corners)])
    inwards = np.maximum(body.lower - centred.lower, 0) + np.minimum(body.upper - centred.upper, 0)
    return whole.part(centred.centre + inwards, extent)  # a free surface becomes its edge


def approach(whole: Window, close: Window | None) -> list[Window]:
    """The windows of a map, from the whole inwards."""
    if close is None:
        return [whole]
    leap = (whole.extent / close.extent).max()
    if leap <= LONGEST_LEAP:
        return [whole, close]
    return [whole, whole.part(close.centre, close.extent * np.sqrt(leap)), close]
