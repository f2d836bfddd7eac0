"""A window of the mesh as a panel shows it: its size on paper, its units and its pixels."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from starbte.pictures.field import Field
from starbte.pictures.raster import rasterise
from starbte.pictures.spot import Window
from starbte.pictures.style import Unit

LONGEST, STRETCHED = 6, 3  # a window more slender than the first ratio is stretched to the second
ROOM = (7, 4.2)  # inches, for a panel that stands alone


@dataclass(frozen=True)
class Frame:
    axes: list[int]  # of the mesh
    window: Window
    inches: np.ndarray
    units: list[Unit]

    @staticmethod
    def of(window: Window, axes: list[int], room: tuple[float, float] = ROOM) -> "Frame":
        shape = window.extent / window.extent.max()
        reach = np.maximum(abs(window.lower), abs(window.upper))
        if shape.min() < 1 / LONGEST:
            shape = np.maximum(shape, 1 / STRETCHED)
        else:
            reach[:] = reach.max()
        return Frame(axes, window, shape * min(room / shape), [Unit.fitting(length, "m") for length in reach])

    @property
    def stretch(self) -> np.ndarray:
        """How much each axis is magnified."""
        scale = self.inches / self.window.extent
        return scale / scale.min()

    def in_units(self, lengths: np.ndarray) -> np.ndarray:
        return lengths / [unit.size for unit in self.units]

    @property
    def limits(self) -> np.ndarray:
        """[axis, end], in the axes' units."""
        return self.in_units(np.array([self.window.lower, self.window.upper])).T

    def sample(self, field: Field, values: np.ndarray, per_inch: int) -> np.ndarray:
        corners = (field.corners(self.axes) - self.window.lower) / self.window.extent
        return rasterise(corners, values, *np.ceil(per_inch * self.inches).astype(int))

    def fit(self, axes: Axes) -> None:
        x_label, y_label = (unit.label("xyz"[axis]) for unit, axis in zip(self.units, self.axes, strict=True))
        axes.set(xlim=self.limits[0], ylim=self.limits[1], xlabel=x_label, ylabel=y_label)
        axes.set_box_aspect(self.inches[1] / self.inches[0])
        axes.grid(False)
        axes.spines[:].set_position(("outward", 5))
