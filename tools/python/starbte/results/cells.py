"""The cells of a result: their shapes, centres and volumes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from starbte.results.fields import Fields


@dataclass(frozen=True)
class Shape:
    name: str  # meshio's
    dimension: int
    n_corners: int
    faces: tuple[tuple[int, ...], ...] = ()  # each as a ring of corners; a simplex needs none


SHAPES = {  # by VTK's number
    3: Shape("line", 1, 2),
    5: Shape("triangle", 2, 3),
    9: Shape("quad", 2, 4, ((0, 1), (1, 2), (2, 3), (3, 0))),
    10: Shape("tetra", 3, 4),
    12: Shape(
        "hexahedron",
        3,
        8,
        ((0, 1, 2, 3), (4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)),
    ),
    13: Shape("wedge", 3, 6, ((0, 1, 2), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5))),
    14: Shape("pyramid", 3, 5, ((0, 1, 2, 3), (0, 1, 4), (1, 2, 4), (2, 3, 4), (3, 0, 4))),
}


def vertices(fields: Fields, shape: Shape, cells: np.ndarray | slice) -> np.ndarray:
    """[cell, corner], of cells that have that shape."""
    return np.asarray(fields.connectivity[fields.offsets[cells, None] + np.arange(-shape.n_corners, 0)])


def runs(fields: Fields) -> list[slice]:
    """Of neighbours in the list that have one shape."""
    changes = np.flatnonzero(np.diff(fields.types)) + 1
    return [slice(*ends) for ends in pairwise([0, *changes, len(fields.types)])]


def centres(fields: Fields) -> np.ndarray:
    counts = np.diff(fields.offsets, prepend=0)
    sums = np.add.reduceat(fields.points[fields.connectivity], fields.offsets - counts)
    return np.asarray(sums / counts[:, None])


def area_vectors(rings: np.ndarray) -> np.ndarray:
    """Of triangles or quadrilaterals [ring, corner, axis], also warped ones."""
    return np.cross(rings[:, 2] - rings[:, 0], rings[:, -1] - rings[:, 1]) / 2


def measure(shape: Shape, corners: np.ndarray) -> np.ndarray:
    """A solid is the sum of the cones from its centre to its faces."""
    if shape.dimension < 3:
        spans = area_vectors(corners) if shape.dimension == 2 else corners[:, 1] - corners[:, 0]
        return np.asarray(np.linalg.norm(spans, axis=1))
    if not shape.faces:
        return np.asarray(abs(np.linalg.det(corners[:, 1:] - corners[:, :1])) / 6)
    corners = corners - corners.mean(axis=1, keepdims=True)
    rings = (corners[:, face] for face in shape.faces)
    return np.asarray(sum(abs((ring.mean(axis=1) * area_vectors(ring)).sum(axis=1)) for ring in rings) / 3)


def volumes(fields: Fields) -> np.ndarray:
    sizes = np.empty(len(fields.types))
    for number in np.unique(fields.types):
        shape, cells = SHAPES[number], np.flatnonzero(fields.types == number)
        sizes[cells] = measure(shape, fields.points[vertices(fields, shape, cells)])
    return sizes
