"""Settles which of a listing's sets are regions and which are boundaries."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import count

import numpy as np

from starbte.meshes.listing import Listing
from starbte.meshes.shapes import NONE, first_alike

MOST_NAMES = 10  # in a notice


@dataclass(frozen=True)
class Body:
    """The cells, in the order of their source. No region or boundary is empty, or has a member twice."""

    dimension: int
    points: np.ndarray
    shapes: np.ndarray  # [cell]
    vertices: np.ndarray  # [cell, corner], padded
    regions: dict[str, np.ndarray]  # [member], rising
    boundaries: dict[str, np.ndarray]  # [face, 4], padded
    numbers: dict[tuple[int, str], int]

    def unnamed_cells(self) -> np.ndarray:
        is_named = np.zeros(len(self.shapes), bool)
        for cells in self.regions.values():
            is_named[cells] = True
        return np.flatnonzero(~is_named)

    def region_numbers(self) -> dict[str, int]:
        return self.number(self.dimension, self.regions)

    def boundary_numbers(self) -> dict[str, int]:
        return self.number(self.dimension - 1, self.boundaries)

    def number(self, dimension: int, names: Collection[str]) -> dict[str, int]:
        """Sets keep their source's numbers. The others' lie beyond those, so that none takes one's place."""
        wanted = {name: int(name) for name in names if re.fullmatch(r"[0-9]{1,9}", name)}
        wanted |= {name: self.numbers.get((dimension, name), 0) for name in names if name not in wanted}
        owners = {tag: name for name, tag in reversed(wanted.items()) if 0 < tag < 10**9}
        spare = count(max(owners, default=0) + 1)
        return {name: wanted[name] if owners.get(wanted[name]) == name else next(spare) for name in names}


def distinct(faces: np.ndarray) -> np.ndarray:
    return faces[first_alike(np.sort(faces, axis=1)) == np.arange(len(faces))]


def is_regions_own(listing: Listing, name: str, points: np.ndarray) -> bool:
    """Abaqus/CAE and Gmsh list a region's nodes under its name, and mean no boundary by that."""
    if name not in listing.regions:
        return False
    vertices = listing.vertices[np.concatenate(listing.regions[name])]
    return bool(np.isin(vertices[vertices != NONE], points).all())


def add_point_sets(listing: Listing, boundaries: dict[str, np.ndarray]) -> None:
    """Each gives the outer faces that have all their vertices in it."""
    sets = {name: np.concatenate(parts) for name, parts in listing.point_sets.items()}
    sets = {name: points for name, points in sets.items() if not is_regions_own(listing, name, points)}
    if not sets:
        return
    outer, _ = listing.outer_faces(np.concatenate(list(sets.values())))
    for name, points in sets.items():
        faces = outer[(np.isin(outer, points) | (outer == NONE)).all(axis=1)]
        if len(faces) == 0 or (name in boundaries and np.isin(faces, [NONE, *boundaries[name].flat]).all()):
            continue
        chosen = name
        while chosen in boundaries or (chosen != name and chosen in sets):
            chosen += "_nodes"
        if chosen != name:
            listing.notice(f"the boundary '{name}' differs from the node set of its name, now '{chosen}'")
        boundaries[chosen] = faces


def settle(listing: Listing) -> Body:
    is_cell = (listing.dimensions == listing.dimension) & (listing.original == np.arange(len(listing.shapes)))
    cell_of = (np.cumsum(is_cell) - 1)[listing.original]
    regions = {name: np.unique(cell_of[np.concatenate(parts)]) for name, parts in listing.regions.items()}
    boundaries = {name: distinct(np.concatenate(parts)) for name, parts in listing.boundaries.items()}
    add_point_sets(listing, boundaries)
    if lost := [f"'{name}'" for name in listing.names if name not in regions and name not in boundaries]:
        more = f" and {len(lost) - MOST_NAMES} more" if len(lost) > MOST_NAMES else ""
        listing.notice(
            f"sets without cells or outer faces are left out: {', '.join(lost[:MOST_NAMES])}{more}"
        )
    shapes, vertices = listing.shapes[is_cell], listing.vertices[is_cell]
    return Body(listing.dimension, listing.points, shapes, vertices, regions, boundaries, listing.numbers)
