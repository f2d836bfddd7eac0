"""A mesh as the library takes it. See `struct starbte_mesh` in starbte.h."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from starbte.meshes.regions import Body
from starbte.meshes.shapes import N_CORNERS, face_shapes


@dataclass(frozen=True)
class Group:
    name: str | None  # those without one list all the cells, in order
    number: int  # by which a case may also name it
    shape: int  # of enum starbte_shape
    vertices: np.ndarray  # C-contiguous int32 [element, vertex], in Gmsh's order or its mirror image


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray  # C-contiguous float64 [vertex, 3]
    groups: list[Group]


def by_shape(name: str | None, number: int, shapes: np.ndarray, vertices: np.ndarray) -> Iterator[Group]:
    for shape in np.unique(shapes).tolist():
        yield Group(name, number, shape, np.ascontiguousarray(vertices[shapes == shape, : N_CORNERS[shape]]))


def as_groups(body: Body) -> Mesh:
    groups: list[Group] = []
    changes = np.flatnonzero(np.diff(body.shapes)) + 1
    for run in np.split(np.arange(len(body.shapes)), changes):
        groups += by_shape(None, 0, body.shapes[run], body.vertices[run])
    for name, number in body.region_numbers().items():
        groups += by_shape(name, number, body.shapes[body.regions[name]], body.vertices[body.regions[name]])
    for name, number in body.boundary_numbers().items():
        groups += by_shape(name, number, face_shapes(body.boundaries[name]), body.boundaries[name])
    return Mesh(body.points, groups)
