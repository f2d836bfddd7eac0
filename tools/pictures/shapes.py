"""Splits cells of every shape into simplices, so that nothing else needs to know shapes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Shape:
    n_corners: int
    faces: tuple[tuple[int, ...], ...] = ()  # each as a ring of corners; a simplex needs none


SHAPES = {  # by VTK's number
    3: Shape(2),
    5: Shape(3),
    9: Shape(4, ((0, 1), (1, 2), (2, 3), (3, 0))),
    10: Shape(4),
    12: Shape(8, ((0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7))),
    13: Shape(6, ((0, 1, 2), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5))),
    14: Shape(5, ((0, 1, 2, 3), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4))),
}


def split_faces(rings: np.ndarray) -> list[np.ndarray]:
    """A quadrilateral is split at its lowest point, so that both of its cells choose the same diagonal."""
    if rings.shape[1] < 4:
        return [rings]
    turned = np.where(rings.argmin(axis=1)[:, None] % 2, np.roll(rings, 1, axis=1), rings)
    return [turned[:, [0, 1, 2]], turned[:, [0, 2, 3]]]


def split_alike(
    shape: Shape, corners: np.ndarray, cells: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Joins each cell's lowest point to the faces that it does not touch."""
    if not shape.faces:
        yield corners, cells
    apex = corners.min(axis=1, keepdims=True)
    for face in shape.faces:
        rings = corners[:, face]
        opposite = (rings != apex).all(axis=1)
        for base in split_faces(rings[opposite]):
            yield np.hstack([apex[opposite], base]), cells[opposite]


def split_cells(
    types: np.ndarray, ends: np.ndarray, connectivity: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The points of each simplex, and its cell. Neighbours meet face to face."""
    pieces: list[tuple[np.ndarray, np.ndarray]] = []
    for number in np.flatnonzero(np.bincount(types)):
        if number not in SHAPES:
            raise ValueError(f"it has cells of the unknown type {number}")
        shape, cells = SHAPES[number], np.flatnonzero(types == number)
        pieces += split_alike(shape, connectivity[ends[cells, None] + np.arange(-shape.n_corners, 0)], cells)
    if not pieces:
        raise ValueError("it has no cells")
    simplices, owners = zip(*pieces, strict=True)
    return np.concatenate(simplices), np.concatenate(owners)


def measures(corners: np.ndarray) -> np.ndarray:
    """The length, area or volume of simplices [simplex, corner, axis], but for a common factor."""
    return abs(np.linalg.det(corners[:, 1:] - corners[:, :1]))
