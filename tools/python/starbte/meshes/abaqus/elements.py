"""Abaqus's types of elements, and its numbers of their faces."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from starbte.meshes import shapes
from starbte.meshes.abaqus.keywords import Keyword, Line

# A family, in which a number follows; and the shape and the count of nodes for each number.
FAMILIES = {
    r"(?:D?C|DCC|AC|EMC|Q)3D(\d+)": {
        **{n: (shapes.TETRAHEDRON, n) for n in (4, 10)},
        **{n: (shapes.HEXAHEDRON, n) for n in (8, 20, 27)},
        **{n: (shapes.PRISM, n) for n in (6, 15)},
        5: (shapes.PYRAMID, 5),
    },
    r"(?:CPS|CPEG?|(?:D?C|DCC|AC)(?:2D|AX)|CGAX|(?:SF)?M3D|R3D|D?S|STRI)(\d)5?": {
        **{n: (shapes.TRIANGLE, n) for n in (3, 6)},
        **{n: (shapes.QUADRILATERAL, n) for n in (4, 8, 9)},
    },
    r"(?:T[23]D|DCC?1D|R2D)(\d)": {2: (shapes.SEGMENT, 2), 3: (shapes.SEGMENT, 3)},
    r"B[23](\d)": {1: (shapes.SEGMENT, 2), 2: (shapes.SEGMENT, 3), 3: (shapes.SEGMENT, 2)},
}
POINTS = ("MASS", "HEATCAP", "ROTARYI")

# S1, S2 and so on.
FACES: shapes.Sides = {
    **shapes.SIDES,
    shapes.TETRAHEDRON: [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]],
    shapes.HEXAHEDRON: [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [0, 4, 7, 3]],
    shapes.PRISM: [[0, 2, 1], [3, 4, 5], [0, 1, 4, 3], [1, 2, 5, 4], [0, 3, 5, 2]],
    shapes.PYRAMID: [[0, 3, 2, 1], [0, 1, 4], [1, 2, 4], [2, 3, 4], [0, 4, 3]],
}


class Element(NamedTuple):
    line: Line
    label: int
    nodes: list[str]  # corners first


def element_type(keyword: Keyword) -> tuple[int, int]:
    """The shape and the count of nodes. Letters after the number choose only the physics."""
    name = keyword.required("TYPE").upper()
    if name in POINTS:
        return shapes.POINT, 1
    for family, members in FAMILIES.items():
        if (match := re.fullmatch(family + r"(?:[A-Z]+5?)?", name)) and int(match[1]) in members:
            return members[int(match[1])]
    raise keyword.line.fault(
        f"elements of type {name} are not supported; use solid, planar or link elements, such as DC3D8"
    )


def read_elements(keyword: Keyword) -> Iterator[Element]:
    """One may take several lines."""
    shape, n_nodes = element_type(keyword)
    n_spare = int(keyword.required("TYPE")[0] in "Bb")  # a node that orients a beam
    words: list[str] = []
    for line in keyword.data:
        words += line.fields()
        if len(words) <= n_nodes and line.text.endswith(",") and line is not keyword.data[-1]:
            continue
        if not n_nodes < len(words) <= 1 + n_nodes + n_spare:
            raise line.fault(f"expected an element's number and {n_nodes} nodes, found {len(words)} numbers")
        is_curve = shape == shapes.SEGMENT and n_nodes == 3  # whose middle node is its second
        nodes = [words[1], words[3], words[2]] if is_curve else words[1 : 1 + n_nodes]
        yield Element(line, line.integer(words[0]), nodes)
        words = []
