"""The temperature within a cell, by the functions that the solver gives its shape."""

from dataclasses import dataclass

import numpy as np

from starbte.pictures.mesh import Mesh
from starbte.results.cells import SHAPES

NEWTON_STEPS = 8  # one suffices unless a cell is warped
SLACK = 1e-6  # of a cell: what is less far outside lies in it


def simplex(coordinates: np.ndarray) -> np.ndarray:
    return np.hstack([1 - coordinates.sum(axis=1, keepdims=True), coordinates])


def extruded(base: np.ndarray, height: np.ndarray) -> np.ndarray:
    return np.hstack([base * (1 - height), base * height])


def basis(number: int, coordinates: np.ndarray) -> np.ndarray:
    """The weights [place, corner] at reference coordinates [place, axis], in a shape of VTK's number."""
    shape = SHAPES[number]
    if not shape.faces:
        return simplex(coordinates)
    height = coordinates[:, 2:]
    if shape.n_corners == 6:
        return extruded(simplex(coordinates[:, :2]), height)
    square = extruded(simplex(coordinates[:, :1]), coordinates[:, 1:2])[:, [0, 1, 3, 2]]
    if shape.n_corners == 5:
        return np.hstack([square * (1 - height), height])
    return extruded(square, height) if shape.n_corners == 8 else square


def weights_at_origin(number: int, corners: np.ndarray) -> np.ndarray:
    """The basis where cells [cell, corner, axis] have the origin, found by Newton's method."""

    def place(coordinates: np.ndarray) -> np.ndarray:
        return np.einsum("pc,pca->pa", basis(number, coordinates), corners)

    dimension = corners.shape[2]
    coordinates = np.full((len(corners), dimension), 0.4)
    for _ in range(NEWTON_STEPS):
        miss = place(coordinates)
        # A basis is linear in each coordinate, so these differences are its derivatives.
        jacobian = np.stack([place(coordinates + unit) - miss for unit in np.eye(dimension)], axis=2)
        coordinates -= np.einsum("pra,pa->pr", np.linalg.pinv(jacobian), miss)  # singular at a pyramid's apex
    return basis(number, coordinates)


@dataclass(frozen=True)
class Interpolant:
    mesh: Mesh
    values: np.ndarray  # [corner]

    def extended(self, cells: np.ndarray, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each cell's function at a place, how far outside the cell that is, and its nearest point."""
        mesh = self.mesh
        found, outside, nearest = np.empty(len(cells)), np.empty(len(cells)), np.empty(len(cells), int)
        for number in np.unique(mesh.types[cells]):
            alike = mesh.types[cells] == number
            corners = mesh.ends[cells[alike], None] + np.arange(-SHAPES[number].n_corners, 0)
            offsets = mesh.points[mesh.connectivity[corners], : mesh.dimension] - places[alike, None]
            offsets /= np.ptp(offsets, axis=1, keepdims=True)
            weights = weights_at_origin(number, offsets)
            miss = abs(np.einsum("pc,pca->pa", weights, offsets)).max(axis=1)  # if Newton's method failed
            found[alike] = (weights * self.values[corners]).sum(axis=1)
            outside[alike] = miss - weights.clip(max=0).sum(axis=1)
            nearest[alike] = mesh.connectivity[corners[:, 0] + weights.argmax(axis=1)]
        return found, outside, nearest

    def at(self, cells: np.ndarray, places: np.ndarray) -> np.ndarray:
        """The places [place, axis] lie in the simplices of these cells.

        Simplices cut across a face that is not flat, so a place may truly lie in a neighbour.
        """
        found, outside, nearest = self.extended(cells, places)
        strays = np.flatnonzero(outside > SLACK)
        stray, neighbours = self.mesh.cells_around(nearest[strays])
        offered, outside, _ = self.extended(neighbours, places[strays[stray]])
        order = np.lexsort((outside, stray))
        found[strays] = offered[order[np.searchsorted(stray, np.arange(len(strays)))]]
        return found
