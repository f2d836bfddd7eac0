"""Lists a MED file. meshio fails on families that are in no group, and on names beyond ASCII."""

from pathlib import Path
from typing import Any

import numpy as np

from starbte.errors import BadInput
from starbte.meshes import shapes
from starbte.meshes.listing import Block, Listing
from starbte.meshes.sets import add_families

TYPES = {
    shapes.POINT: ["PO1"],
    shapes.SEGMENT: ["SE2", "SE3", "SE4"],
    shapes.TRIANGLE: ["TR3", "TR6", "TR7"],
    shapes.QUADRILATERAL: ["QU4", "QU8", "QU9"],
    shapes.TETRAHEDRON: ["TE4", "T10"],
    shapes.HEXAHEDRON: ["HE8", "H20", "H27"],
    shapes.PRISM: ["PE6", "P15", "P18"],
    shapes.PYRAMID: ["PY5", "P13"],
}
NAME_LENGTH = 80


def rows(dataset: Any) -> np.ndarray:
    """They are stored column by column."""
    return dataset[()].reshape(dataset.attrs["NBR"], -1, order="F")


def as_block(name: str, cells: Any) -> Block:
    for shape, names in TYPES.items():
        if name in names:
            return shape, rows(cells["NOD"]) - 1
    raise BadInput(f"elements of type {name} are not supported")


def tags_of(group: Any, count: int) -> np.ndarray:
    tags = group["FAM"][()] if "FAM" in group else np.zeros(count, int)
    if tags.shape != (count,):
        raise BadInput(f"{group.name} has {tags.size} families for {count} members")
    return tags


def groups_of(families: Any) -> dict[int, list[str]]:
    found = {}
    for family in families.values():
        letters = family["GRO/NOM"][()].tobytes() if "GRO" in family else b""
        names = (
            letters[at : at + NAME_LENGTH].partition(b"\0")[0] for at in range(0, len(letters), NAME_LENGTH)
        )
        found[int(family.attrs["NUM"])] = [name.decode(errors="replace").strip() for name in names]
    return found


def only(group: Any, what: str) -> str:
    if len(group) != 1:
        raise BadInput(f"it has {len(group)} {what}; export just one")
    return str(next(iter(group)))


def read_med(path: Path) -> Listing:
    import h5py

    with h5py.File(path, "r") as file:
        name = only(file["ENS_MAA"], "meshes")
        mesh = file["ENS_MAA"][name]
        if mesh.attrs.get("TYP", 0) != 0 or mesh.attrs.get("REP", 0) not in (0, -1):
            raise BadInput("the mesh must be unstructured, and in Cartesian coordinates")
        if "NOE" not in mesh:
            mesh = mesh[only(mesh, "steps of its mesh")]
        kinds = mesh.get("MAI", {})
        blocks = [as_block(kind, cells) for kind, cells in kinds.items()]
        listing = Listing(str(path), rows(mesh["NOE/COO"]), blocks)

        families = mesh["FAS"] if "FAS" in mesh else file.get("FAS", {}).get(name, {})
        tags = np.concatenate([*map(tags_of, kinds.values(), np.diff(listing.starts))])
        groups = groups_of(families.get("ELEME", {}))
        add_families(listing, tags, groups or {tag: [str(tag)] for tag in np.unique(tags).tolist() if tag})
        tags = tags_of(mesh["NOE"], len(listing.points))
        add_families(listing, tags, groups_of(families.get("NOEUD", {})), of_points=True)
        if not listing.names and len(file.get("CHA", {})) > 0:
            listing.notice("it has no groups, and its fields are not taken for regions")
    return listing
