"""The shapes of elements, numbered as in `enum starbte_shape`, with their corners in Gmsh's order."""

from collections.abc import Mapping, Sequence

import numpy as np

POINT, SEGMENT, TRIANGLE, QUADRILATERAL, TETRAHEDRON, HEXAHEDRON, PRISM, PYRAMID = range(8)
N_CORNERS = np.array([1, 2, 3, 4, 4, 8, 6, 5])
DIMENSIONS = np.array([0, 1, 2, 2, 3, 3, 3, 3])
NONE = -1  # pads a row of vertices

Sides = Mapping[int, Sequence[Sequence[int]]]  # the corners of each side of each shape, from 0

# In the order of Exodus II, whose side sets count them from 1.
SIDES: Sides = {
    SEGMENT: [[0], [1]],
    TRIANGLE: [[0, 1], [1, 2], [2, 0]],
    QUADRILATERAL: [[0, 1], [1, 2], [2, 3], [3, 0]],
    TETRAHEDRON: [[0, 1, 3], [1, 2, 3], [0, 3, 2], [0, 2, 1]],
    HEXAHEDRON: [[0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [0, 4, 7, 3], [0, 3, 2, 1], [4, 5, 6, 7]],
    PRISM: [[0, 1, 4, 3], [1, 2, 5, 4], [0, 3, 5, 2], [0, 2, 1], [3, 4, 5]],
    PYRAMID: [[0, 1, 4], [1, 2, 4], [2, 3, 4], [0, 4, 3], [0, 3, 2, 1]],
}


def padded(vertices: np.ndarray, width: int) -> np.ndarray:
    rows = np.full((len(vertices), width), NONE, np.int32)
    rows[:, : vertices.shape[1]] = vertices
    return rows


def face_shapes(faces: np.ndarray) -> np.ndarray:
    """The shapes of one to four corners are numbered in that order."""
    return (faces != NONE).sum(axis=1) - 1


def first_alike(rows: np.ndarray) -> np.ndarray:
    """For each row, the index of the first that equals it."""
    order = np.lexsort(rows.T)
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (rows[order[1:]] != rows[order[:-1]]).any(axis=1)
    first = np.empty(len(rows), np.intp)
    first[order] = order[is_new][np.cumsum(is_new) - 1]
    return first
