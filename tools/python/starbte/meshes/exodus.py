"""Lists an Exodus II file. meshio drops the names of its blocks, and its side sets."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from starbte.errors import BadInput
from starbte.meshes import shapes
from starbte.meshes.listing import Block, Listing, indices

# How the names of the types start.
TYPES = {
    "SPHERE|CIRCLE": shapes.POINT,
    "BAR|BEAM|TRUSS|EDGE|LINE|ROD": shapes.SEGMENT,
    "TRI": shapes.TRIANGLE,
    "QUAD|SHELL": shapes.QUADRILATERAL,
    "TET": shapes.TETRAHEDRON,
    "HEX": shapes.HEXAHEDRON,
    "WEDGE": shapes.PRISM,
    "PYR": shapes.PYRAMID,
}


def as_block(connect: Any) -> Block:
    name, vertices = connect.elem_type.upper(), connect[:].astype(np.int64) - 1
    if name.startswith("SHELL") and vertices.shape[1] in (2, 3, 6):
        return shapes.SEGMENT if vertices.shape[1] == 2 else shapes.TRIANGLE, vertices
    for pattern, shape in TYPES.items():
        if re.match(pattern, name):
            return shape, vertices
    raise BadInput(f"elements of type {name} are not supported")


def entries(variables: Any, kind: str, contents: str) -> Iterator[tuple[int, int, str]]:
    """The blocks or sets that are not empty: their place from 1, their ID, and their name or else that ID."""
    places = sorted(int(match[1]) for key in variables if (match := re.fullmatch(rf"{contents}(\d+)", key)))
    for place in places:
        number = int(variables[f"{kind}_prop1"][place - 1]) if f"{kind}_prop1" in variables else place
        letters = variables[f"{kind}_names"][place - 1].tobytes() if f"{kind}_names" in variables else b""
        yield place, number, letters.partition(b"\0")[0].decode(errors="replace").strip() or str(number)


def add_side_sets(listing: Listing, variables: Any, is_shell: np.ndarray, is_in_space: bool) -> None:
    """A shell's first two sides are its faces, and its edges follow."""
    sets = []
    for place, number, name in entries(variables, "ss", "elem_ss"):
        elements = variables[f"elem_ss{place}"][:].astype(np.int64) - 1
        elements = indices(elements, len(is_shell), f"the side set '{name}'", "element")
        sets.append((name, elements, variables[f"side_ss{place}"][:]))
        listing.numbers[listing.dimension - 1, name] = number

    # By the format, a triangle in space is a shell. Some programs count a flat mesh's edges from 1 anyway.
    is_triangle = listing.shapes == shapes.TRIANGLE
    used = {side for _, elements, sides in sets for side in sides[is_triangle[elements]].tolist()}
    if is_in_space and (listing.dimension == 3 or used & {4, 5} or not used & {1, 2}):
        if listing.dimension == 2 and used == {3} and not is_shell[is_triangle].all():
            listing.notice("side 3 of a triangle in space is taken for its first edge, as a shell's is")
        is_shell = is_shell | is_triangle
    for name, elements, sides in sets:
        is_face = is_shell[elements] & np.isin(sides, (1, 2))
        listing.add_elements(name, elements[is_face & (listing.dimension == 3)])
        listing.add_sides(name, elements[~is_face], (sides - 2 * is_shell[elements])[~is_face], shapes.SIDES)


def read_exodus(path: Path) -> Listing:
    import netCDF4

    with netCDF4.Dataset(str(path.absolute())) as file:  # a relative name could pass for a URL
        file.set_auto_mask(False)
        file.set_auto_chartostring(False)
        variables = file.variables
        if not variables.keys() & {"coord", "coordx"}:
            raise BadInput("this is not an Exodus mesh: it has no coordinates")
        axes = [variables[key][:] for key in ("coordx", "coordy", "coordz") if key in variables]
        points = np.transpose(axes or variables["coord"][:])
        blocks = list(entries(variables, "eb", "connect"))
        connects = [variables[f"connect{place}"] for place, _, _ in blocks]
        listing = Listing(str(path), points, [as_block(connect) for connect in connects])

        for (_, number, name), start, end in zip(blocks, listing.starts, listing.starts[1:], strict=False):
            listing.add_elements(name, np.arange(start, end))
            if start < end:
                listing.numbers[int(listing.dimensions[start]), name] = number
        is_shell = np.repeat(
            ["SHELL" in each.elem_type.upper() for each in connects], np.diff(listing.starts)
        )
        add_side_sets(listing, variables, is_shell, points.shape[1] == 3)
        for place, _, name in entries(variables, "ns", "node_ns"):
            listing.add_points(name, variables[f"node_ns{place}"][:].astype(np.int64) - 1)
    return listing
