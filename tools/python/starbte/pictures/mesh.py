"""Cells of every shape, and how they split into simplices, so that cuts and maps need not know shapes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from starbte.pictures.ragged import integers_within, sum_by
from starbte.results.cells import SHAPES, Shape


@dataclass(frozen=True)
class Mesh:
    """As VTK lists it. A corner is an index of `connectivity`: one point as one cell sees it."""

    points: np.ndarray  # [point, axis]
    connectivity: np.ndarray  # [corner], its point
    ends: np.ndarray  # [cell], just past its last corner
    types: np.ndarray  # [cell]

    @property
    def dimension(self) -> int:
        return SHAPES[self.types[0]].dimension

    def centroids(self, cells: np.ndarray) -> np.ndarray:
        corners, cell = self.split(np.unique(cells))
        places = self.points[self.connectivity[corners], : self.dimension]
        volumes = measures(places)[:, None]
        moments = sum_by(cell, np.hstack([volumes, volumes * places.mean(axis=1)]), len(self.types))[cells]
        return moments[:, 1:] / moments[:, :1]

    def cells_around(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every cell at each of the points: the index into `points`, which rises, and the cell."""
        corners = np.flatnonzero(np.isin(self.connectivity, points))
        corners = corners[self.connectivity[corners].argsort()]
        held = self.connectivity[corners]
        index, place = integers_within(held.searchsorted(points), held.searchsorted(points, "right"))
        return index, self.ends.searchsorted(corners[place], "right")

    def split(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The corners of each simplex, and its cell. Neighbours meet face to face."""
        types = self.types[cells]
        pieces: list[tuple[np.ndarray, np.ndarray]] = []
        for number in np.flatnonzero(np.bincount(types)):
            pieces += self.split_alike(SHAPES[number], cells[types == number])
        corners, owners = zip(*pieces, strict=True)
        return np.concatenate(corners), np.concatenate(owners)

    def split_alike(self, shape: Shape, cells: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Joins each cell's lowest point to the faces that it does not touch."""
        corners = self.ends[cells, None] + np.arange(-shape.n_corners, 0, dtype=np.int32)
        if not shape.faces:
            yield corners, cells
        apex = np.take_along_axis(corners, self.connectivity[corners].argmin(axis=1)[:, None], 1)
        for face in shape.faces:
            opposite = (corners[:, face] != apex).all(axis=1)
            for base in self.split_faces(corners[opposite][:, face]):
                yield np.hstack([apex[opposite], base]), cells[opposite]

    def split_faces(self, rings: np.ndarray) -> list[np.ndarray]:
        """A quadrilateral is split at its lowest point, so both of its cells choose the same diagonal."""
        if rings.shape[1] < 4:
            return [rings]
        turned = np.where(
            self.connectivity[rings].argmin(axis=1)[:, None] % 2, np.roll(rings, 1, axis=1), rings
        )
        return [turned[:, [0, 1, 2]], turned[:, [0, 2, 3]]]


def measures(corners: np.ndarray) -> np.ndarray:
    """The length, area or volume of simplices [simplex, corner, axis], but for a common factor."""
    return abs(np.linalg.det(corners[:, 1:] - corners[:, :1]))
