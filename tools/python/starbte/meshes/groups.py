"""A mesh as the library takes it. See `struct starbte_mesh` in starbte.h."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from starbte.meshes.regions import Body
from starbte.meshes.shapes import N_CORNERS, face_shapes


@dataclass(frozen=True)
class Group:
    name: str | None  # those without one list all the cells, in order
    shape: int  # of enum starbte_shape
    vertices: np.ndarray  # C-contiguous int32 [element, vertex], in Gmsh's order or its mirror image


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray  # C-contiguous float64 [vertex, 3]
    groups: list[Group]


def by_shape(name: str | None, shapes: np.ndarray, vertices: np.ndarray) -> Iterator[Group]:
    for shape in np.unique(shapes).tolist():
        yield Group(name, shape, np.ascontiguousarray(vertices[shapes == shape, : N_CORNERS[shape]]))


def as_groups(body: Body) -> Mesh:
    groups: list[Group] = []
    changes = np.flatnonzero(np.diff(body.shapes)) + 1
    for run in np.split(np.arange(len(body.shapes)), changes):
        groups += by_shape(None, body.shapes[run], body.vertices[run])
    for name, cells in body.regions.items():
        groups += by_shape(name, body.shapes[cells], body.vertices[cells])
    for name, faces in body.boundaries.items():
        groups += by_shape(name, face_shapes(faces), faces)
    return Mesh(body.points, groups)
