"""Lists a `meshio.Mesh`, whose sets are where each of meshio's readers leaves them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from starbte.errors import BadInput
from starbte.meshes import shapes
from starbte.meshes.listing import Block, Listing, indices

# A count of nodes follows the names of higher orders. All list their corners first, as Gmsh does.
CELL_TYPES = {
    "vertex": shapes.POINT,
    "line|VTK_LAGRANGE_CURVE": shapes.SEGMENT,
    "triangle|VTK_LAGRANGE_TRIANGLE": shapes.TRIANGLE,
    "quad|VTK_LAGRANGE_QUADRILATERAL": shapes.QUADRILATERAL,
    "tetra|VTK_LAGRANGE_TETRAHEDRON": shapes.TETRAHEDRON,
    "hexahedron|VTK_LAGRANGE_HEXAHEDRON": shapes.HEXAHEDRON,
    "wedge|VTK_LAGRANGE_WEDGE": shapes.PRISM,
    "pyramid|VTK_LAGRANGE_PYRAMID": shapes.PYRAMID,
}

# Names of cell data that usually tag regions, the likeliest first, and of those that never do.
USUAL_TAGS = (
    "gmsh:physical",
    "cell_tags",
    "regions?(_?ids?)?",
    "materials?(_?ids?)?",
    "CellEntityIds|ObjectId|.*:(ref|tag|material|index)",
)
NO_TAGS = "gmsh:.*|vtk.*|(Global|Pedigree)ElementId"
MOST_TAGS = 1000  # in other data, which beyond that number the cells and not their regions


def as_block(cells: Any) -> Block:
    if cells.type == "polygon" and np.shape(cells.data)[1:] in [(3,), (4,)]:
        return np.shape(cells.data)[1] - 1, cells.data
    for pattern, shape in CELL_TYPES.items():
        if match := re.fullmatch(rf"(?:{pattern})(\d*)", cells.type):
            expected, given = int(match[1] or shapes.N_CORNERS[shape]), np.shape(cells.data)
            if len(cells.data) and given[1:] != (expected,) and not cells.type.startswith("VTK"):
                raise BadInput(f"'{cells.type}' cells need rows of {expected} points, but are {given}")
            return shape, cells.data
    raise BadInput(
        f"'{cells.type}' cells are not supported; use segments, triangles, quadrilaterals, tetrahedra, "
        "hexahedra, prisms or pyramids"
    )


def add_cell_set(listing: Listing, name: str, parts: Sequence[Any]) -> None:
    counts = np.diff(listing.starts)
    if len(parts) != len(counts):
        raise BadInput(f"the set '{name}' needs an array for each of {len(counts)} blocks, not {len(parts)}")
    members = [
        start + indices([] if part is None else part, count, f"the set '{name}'", "a block's cell").ravel()
        for part, start, count in zip(parts, listing.starts, counts, strict=False)
    ]
    listing.add_elements(name, np.concatenate(members))


def by_tag(tags: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    order = np.argsort(tags, kind="stable")
    values, starts = np.unique(tags[order], return_index=True)
    return zip(values.tolist(), np.split(order, starts[1:]), strict=False)


def add_families(
    listing: Listing, tags: Any, families: Mapping[int, Sequence[str]], of_points: bool = False
) -> None:
    """In MED, each element or point has one family, which is in any number of groups."""
    for tag, members in by_tag(np.ravel(tags)):
        for name in families.get(tag, ()):
            (listing.add_points if of_points else listing.add_elements)(name, members)


def joined_names(listing: Listing, key: str, tags: np.ndarray) -> dict[int, list[str]]:
    """meshio stores sets in VTK files as data named "a-b", with 0 for a, 1 for b and -1 for neither."""
    names, values = key.split("-"), set(np.unique(tags).tolist())
    # For point sets it joins the names by their own joined form, which gives "aa-bb".
    count = max(len(values - {-1}), 1)
    inner = key[len(names[0]) // 2 :][: (len(key) + count - 1) // count]
    if count > 1 and inner.join(inner.split("-")) == key:
        names = inner.split("-")
    if len(values) < 2 or values - {-1} != set(range(len(names))) or not all(names):
        return {}
    listing.notice(f"the data '{key}' are taken for the sets {', '.join(names)}, as meshio writes those")
    return {tag: [name] for tag, name in enumerate(names)}


def usual_rank(key: str) -> int:
    matches = (rank for rank, pattern in enumerate(USUAL_TAGS) if re.fullmatch(pattern, key, re.IGNORECASE))
    return next(matches, len(USUAL_TAGS))


def integer_data(listing: Listing, cell_data: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """The arrays that have one whole number for each element."""
    found = {}
    for key, parts in cell_data.items():
        if any(part is None for part in parts):
            continue
        values = np.concatenate([np.ravel(part) for part in parts if np.size(part)] or [[]])
        is_usual = usual_rank(key) < len(USUAL_TAGS)
        is_whole = values.dtype.kind in "iu" or (
            is_usual and values.dtype.kind == "f" and np.isfinite(values).all() and not (values % 1).any()
        )
        if is_whole and [np.size(part) for part in parts] == np.diff(listing.starts).tolist():
            found[key] = values.astype(np.int64)
        elif is_usual:
            listing.notice(f"the cell data '{key}' are left out: they are not one integer for each cell")
    return found


def tag_names(field_data: Mapping[str, Any]) -> dict[tuple[int, int], str]:
    """By dimension and tag, from Gmsh's physical names."""
    pairs = {name: np.ravel(value) for name, value in field_data.items() if not name.startswith("med:")}
    return {
        (int(pair[1]), int(pair[0])): name
        for name, pair in pairs.items()
        if len(pair) == 2 and pair.dtype.kind in "iu"
    }


def add_tags(listing: Listing, tags: np.ndarray, names: Mapping[tuple[int, int], str], prefix: str) -> None:
    for dimension, elements in by_tag(listing.dimensions):
        for tag, members in by_tag(tags[elements]):
            name = names.get((dimension, tag), f"{prefix}{tag}")
            listing.add_elements(name, elements[members])
            if not prefix:
                listing.numbers[dimension, name] = tag


def add_gmsh_groups(listing: Listing, data: Mapping[str, np.ndarray], field_data: Mapping[str, Any]) -> None:
    """As the library reads them: 0 is no group, and entities stand in where a dimension has none."""
    physical, names = data["gmsh:physical"], tag_names(field_data)
    for dimension, elements in by_tag(listing.dimensions):
        has_groups = physical[elements].any()
        if not has_groups and dimension < listing.dimension - 1:
            continue
        tags = physical if has_groups else data.get("gmsh:geometrical", physical)
        for tag, members in by_tag(tags[elements]):
            if tag != 0:
                name = names.get((dimension, tag), str(tag)) if has_groups else str(tag)
                listing.add_elements(name, elements[members])
                listing.numbers[dimension, name] = tag

    listing.original = shapes.first_alike(np.column_stack([listing.shapes, listing.vertices]))
    is_repeated = listing.original != np.arange(len(physical))
    if count := np.count_nonzero(is_repeated & (listing.dimensions == listing.dimension)):
        listing.notice(f"{count} cells only repeat others for a further physical group, and are merged")


def add_cell_data(listing: Listing, mesh: Any) -> None:
    data, field_data = integer_data(listing, getattr(mesh, "cell_data", {})), getattr(mesh, "field_data", {})
    if "gmsh:physical" in data:
        return add_gmsh_groups(listing, data, field_data)
    if "cell_tags" in data and getattr(mesh, "cell_tags", None):
        return add_families(listing, data["cell_tags"], mesh.cell_tags)
    if "gmsh:geometrical" in data:
        add_gmsh_groups(listing, data | {"gmsh:physical": np.zeros(len(listing.shapes), int)}, {})

    arrays = {}
    for key, tags in data.items():
        if re.fullmatch(NO_TAGS, key):
            continue
        if families := joined_names(listing, key, tags):
            add_families(listing, tags, families)
        elif usual_rank(key) == len(USUAL_TAGS) and len(np.unique(tags)) > MOST_TAGS:
            listing.notice(f"the cell data '{key}' are left out: they have over {MOST_TAGS} values")
        else:
            arrays[key] = tags
    # Bare numbers can come from only one array.
    for place, key in enumerate(sorted(arrays, key=usual_rank)):
        if place == 0 and (len(arrays) == 1 or usual_rank(key) < len(USUAL_TAGS)):
            add_tags(listing, arrays[key], tag_names(field_data), "")
        else:
            add_tags(listing, arrays[key], {}, f"{key}_")


def add_point_data(listing: Listing, mesh: Any) -> None:
    for key, values in getattr(mesh, "point_data", {}).items():
        tags = np.ravel(values)
        if tags.dtype.kind in "iu" and len(tags) == len(listing.points):
            families = getattr(mesh, "point_tags", {}) if key == "point_tags" else {}
            add_families(listing, tags, families or joined_names(listing, key, tags), of_points=True)


def list_meshio(mesh: Any, source: str = "<mesh>") -> Listing:
    listing = Listing(source, mesh.points, [as_block(cells) for cells in mesh.cells])
    for name, parts in getattr(mesh, "cell_sets", {}).items():
        if name != "gmsh:bounding_entities":
            add_cell_set(listing, name, parts)
    add_cell_data(listing, mesh)
    for name, points in getattr(mesh, "point_sets", {}).items():
        if name == "":  # meshio keeps only the last of an Exodus file's nameless node sets
            listing.notice(
                "a point set without a name is left out; give the mesh as a file to keep all its sets"
            )
        else:
            listing.add_points(name, points)
    add_point_data(listing, mesh)
    return listing
