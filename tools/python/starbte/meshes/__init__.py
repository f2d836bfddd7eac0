"""Meshes of other programs, with their named sets, in the form of `struct starbte_mesh`."""

from pathlib import Path
from typing import Any

from starbte.meshes.files import blaming, read_listing
from starbte.meshes.groups import Group, Mesh, as_groups
from starbte.meshes.regions import settle
from starbte.meshes.sets import list_meshio

__all__ = ["Group", "Mesh", "from_meshio", "read_mesh"]


def from_meshio(mesh: Any) -> Mesh:
    """Takes any object with the attributes of a `meshio.Mesh`, and leaves it as it is."""
    with blaming("<mesh>", "this is not a valid meshio.Mesh"):
        listing = list_meshio(mesh)
    return as_groups(settle(listing))


def read_mesh(path: Path) -> Mesh:
    """Reads a file of any format that meshio knows."""
    return as_groups(settle(read_listing(Path(path))))
