"""A mesh as its source lists it: elements of every dimension, and sets of those, of sides and of points."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from starbte.errors import BadInput, notice
from starbte.meshes.shapes import DIMENSIONS, N_CORNERS, NONE, SIDES, Sides, first_alike, padded

Block = tuple[int, Any]  # a shape, and the vertices of its elements, corners first


def indices(values: Any, count: int, owner: str, kind: str) -> np.ndarray:
    """Checks that all values are indices below `count`, before they are narrowed."""
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise BadInput(f"{owner} must hold integers, not {array.dtype}")
    if array.size and not 0 <= int(array.min()) <= int(array.max()) < count:
        stray = array.min() if array.min() < 0 else array.max()
        raise BadInput(f"{owner} names {kind} {stray}, but there are {count}, from 0")
    return array.astype(np.int32)


def checked_points(points: Any) -> np.ndarray:
    given = np.asarray(points)
    if given.size == 0:
        raise BadInput("the mesh has no points")
    if given.ndim != 2 or given.shape[1] > 3 or given.dtype.kind not in "fiu":
        raise BadInput(f"points must be rows of 1 to 3 real numbers, not {given.dtype} in {given.shape}")
    if len(given) > np.iinfo(np.int32).max:
        raise BadInput(f"{len(given)} points are too many")
    whole = np.zeros((len(given), 3))
    whole[:, : given.shape[1]] = given
    if not np.isfinite(whole).all():
        raise BadInput(f"point {np.argmin(np.isfinite(whole).all(axis=1))}, counted from 0, is not finite")
    return whole


def checked_name(name: object) -> str:
    text = str(name)
    if not text or any(character < " " or character == "\ufffd" for character in text):
        raise BadInput(f"a set is named {text!r}; a name must be one line of UTF-8, and not empty")
    text.encode()  # raises for a lone surrogate
    return text


class Listing:
    """Elements are counted from 0 through all blocks. A face is a row of four vertices, padded with NONE."""

    def __init__(self, source: str, points: Any, blocks: Sequence[Block]) -> None:
        self.source = source
        self.points = checked_points(points)
        nodes = [indices(data, len(self.points), "an element", "point") for _, data in blocks]
        counts = [len(data) for data in nodes]
        self.shapes = np.repeat(np.array([shape for shape, _ in blocks], np.int8), counts)
        self.dimensions = DIMENSIONS[self.shapes]
        self.dimension = int(self.dimensions.max(initial=0))
        if self.dimension == 0:
            raise BadInput("the mesh has no cells")

        self.starts = np.cumsum([0, *counts])  # of the blocks
        self.vertices = np.full((len(self.shapes), N_CORNERS[self.shapes].max()), NONE, np.int32)
        n_curved = 0
        for (shape, _), data, start in zip(blocks, nodes, self.starts, strict=False):
            if len(data) == 0:
                continue
            width = N_CORNERS[shape]
            if data.ndim != 2 or data.shape[1] < width:
                raise BadInput(f"elements with {width} corners are given in an array of {data.shape}")
            self.vertices[start : start + len(data), :width] = data[:, :width]
            if data.shape[1] > width and DIMENSIONS[shape] == self.dimension:
                n_curved += len(data)
        if n_curved:
            self.notice(f"{n_curved} cells of second or higher order are read by their corners")

        self.original = np.arange(len(self.shapes))  # of each element that is only a repetition
        self.regions: dict[str, list[np.ndarray]] = defaultdict(list)  # of elements
        self.boundaries: dict[str, list[np.ndarray]] = defaultdict(list)  # of faces
        self.point_sets: dict[str, list[np.ndarray]] = defaultdict(list)
        self.names: dict[str, None] = {}  # of all sets, in order
        self.numbers: dict[tuple[int, str], int] = {}  # what the source also calls a dimension's set

    def notice(self, text: str) -> None:
        notice(f"{self.source}: {text}")

    def enter(self, name: object) -> str:
        text = checked_name(name)
        self.names[text] = None
        return text

    def add_elements(self, name: object, elements: Any) -> None:
        """Cells join a region, and elements of the next dimension a boundary."""
        name = self.enter(name)
        elements = indices(elements, len(self.shapes), f"the set '{name}'", "element")
        cells, faces = (elements[self.dimensions[elements] == self.dimension - k] for k in (0, 1))
        if len(cells):
            self.regions[name].append(cells)
        if len(faces):
            self.boundaries[name].append(padded(self.vertices[faces, :4], 4))

    def add_sides(self, name: object, elements: Any, sides: np.ndarray, table: Sides) -> None:
        """One side of each element, counted from 1 in the table."""
        name = self.enter(name)
        elements = indices(elements, len(self.shapes), f"the set '{name}'", "element")
        shapes = self.shapes[elements]
        for shape, side in sorted(set(zip(shapes.tolist(), sides.tolist(), strict=True))):
            if not 1 <= side <= len(table.get(shape, ())):
                raise BadInput(f"the set '{name}' names side {side} of an element that has no such side")
            if DIMENSIONS[shape] == self.dimension:
                owners = self.vertices[elements[(shapes == shape) & (sides == side)]]
                self.boundaries[name].append(padded(owners[:, table[shape][side - 1]], 4))

    def add_points(self, name: object, points: Any) -> None:
        name = self.enter(name)
        self.point_sets[name].append(indices(points, len(self.points), f"the set '{name}'", "point").ravel())

    def outer_faces(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The faces among these points that only one cell has, and those cells."""
        is_given = np.zeros(len(self.points), bool)
        is_given[points] = True
        is_cell = (self.dimensions == self.dimension) & (self.original == np.arange(len(self.shapes)))
        found, owners = [], []
        for shape in np.unique(self.shapes[is_cell]):
            cells = np.flatnonzero(is_cell & (self.shapes == shape))
            vertices = self.vertices[cells]
            for corners in SIDES[shape]:
                within = is_given[vertices[:, corners]].all(axis=1)
                found.append(padded(vertices[within][:, corners], 4))
                owners.append(cells[within])
        faces = np.concatenate(found)
        is_outer = np.bincount(first_alike(np.sort(faces, axis=1)), minlength=len(faces)) == 1
        return faces[is_outer], np.concatenate(owners)[is_outer]
