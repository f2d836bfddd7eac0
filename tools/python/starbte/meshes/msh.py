"""Writes a body in Gmsh's format 2.2, which keeps the order of the cells whatever their groups."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from starbte.meshes.regions import Body
from starbte.meshes.shapes import N_CORNERS, face_shapes

GMSH_TYPES = (15, 1, 2, 3, 4, 5, 6, 7)
CHUNK = 100_000  # rows that become Python's objects at once


def listed(*columns: np.ndarray) -> Iterator[tuple[int, int, list[int]]]:
    for start in range(0, len(columns[0]), CHUNK):
        yield from zip(*(column[start : start + CHUNK].tolist() for column in columns), strict=True)


def msh_lines(body: Body) -> Iterator[str]:
    boundary_tags = body.boundary_numbers()
    region_tags = body.region_numbers()
    yield f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n{len(boundary_tags) + len(region_tags)}\n"
    yield from (f'{body.dimension - 1} {tag} "{name}"\n' for name, tag in boundary_tags.items())
    yield from (f'{body.dimension} {tag} "{name}"\n' for name, tag in region_tags.items())
    yield f"$EndPhysicalNames\n$Nodes\n{len(body.points)}\n"
    for number, point in enumerate(body.points, start=1):
        yield "{} {!r} {!r} {!r}\n".format(number, *point.tolist())

    # A cell is listed once for each of its groups, in a row, and with 0 if it has none.
    members = [*body.regions.values(), body.unnamed_cells()]
    cells = np.concatenate(members)
    order = np.argsort(cells, kind="stable")
    tags = np.repeat([*region_tags.values(), 0], [len(each) for each in members])
    parts = [
        (face_shapes(faces), np.full(len(faces), boundary_tags[name]), faces + 1)
        for name, faces in body.boundaries.items()
    ]
    parts.append((body.shapes[cells[order]], tags[order], body.vertices[cells[order]] + 1))
    yield f"$EndNodes\n$Elements\n{sum(len(shapes) for shapes, _, _ in parts)}\n"
    numbers, n_corners = count(1), N_CORNERS.tolist()
    for part in parts:
        for shape, tag, vertices in listed(*part):
            nodes = " ".join(map(str, vertices[: n_corners[shape]]))
            yield f"{next(numbers)} {GMSH_TYPES[shape]} 2 {tag} {tag} {nodes}\n"
    yield "$EndElements\n"
