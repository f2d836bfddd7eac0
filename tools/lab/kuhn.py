"""Writes a unit cube of tetrahedra as a binary Gmsh 2.2 file, for machines that have no Gmsh.

Each small cube is cut into Kuhn's six, and the inner points are jittered so that no two cells are alike.
Cells come in the grid's order, which suits caches better than a mesher's would.
"""

import random
import struct
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, permutations, product
from pathlib import Path

JITTER = 0.15  # of a step; below 1/6, no cell can turn inside out
TRIANGLE, TETRAHEDRON = 2, 4  # Gmsh's types
XMIN, XMAX, SIDES, DOMAIN = range(1, 5)
HEADER = b"""$MeshFormat
2.2 1 8
%b
$EndMeshFormat
$PhysicalNames
4
2 %d "xmin"
2 %d "xmax"
2 %d "sides"
3 %d "domain"
$EndPhysicalNames
""" % (struct.pack("<i", 1), XMIN, XMAX, SIDES, DOMAIN)


def simplices(side: int, origin: int, strides: Sequence[int]) -> Iterator[list[int]]:
    """The points of each simplex of a grid: a path along a square's or a cube's edges to its far corner."""
    paths = [list(accumulate(order, initial=origin)) for order in permutations(strides)]
    for steps in product(*(range(0, side * stride, stride) for stride in strides)):
        corner = sum(steps)
        for path in paths:
            yield [corner + point for point in path]


def write_cube(side: int, path: Path) -> None:
    strides = (side + 1) ** 2, side + 1, 1
    blocks: list[tuple[int, int, int, Iterable[list[int]]]] = []
    for axis, end in product(range(3), range(2)):
        face = simplices(side, 1 + end * side * strides[axis], strides[:axis] + strides[axis + 1 :])
        blocks.append((TRIANGLE, SIDES if axis else (XMIN, XMAX)[end], 2 * side**2, face))
    blocks.append((TETRAHEDRON, DOMAIN, 6 * side**3, simplices(side, 1, strides)))

    jitter = random.Random(0).uniform
    with path.open("wb") as file:
        file.write(HEADER + b"$Nodes\n%d\n" % (side + 1) ** 3)
        for number, point in enumerate(product(range(side + 1), repeat=3), 1):
            position = ((i + jitter(-JITTER, JITTER) * (0 < i < side)) / side for i in point)
            file.write(struct.pack("<i3d", number, *position))
        file.write(b"\n$EndNodes\n$Elements\n%d\n" % sum(block[2] for block in blocks))
        number = 0
        for kind, group, count, elements in blocks:
            file.write(struct.pack("<3i", kind, count, 2))
            record = struct.Struct("<6i" if kind == TRIANGLE else "<7i")
            for points in elements:
                number += 1
                file.write(record.pack(number, group, group, *points))
        file.write(b"\n$EndElements\n")
