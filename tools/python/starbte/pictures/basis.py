"""The temperature within a cell, by the functions that the solver gives its shape."""

from dataclasses import dataclass

import numpy as np

from starbte.pictures.mesh import SHAPES, Mesh

NEWTON_STEPS = 8  # one suffices unless a cell is warped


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

    def at(self, cells: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Each place [place, axis] lies in its cell, or just beyond a face that is not flat."""
        mesh, found = self.mesh, np.empty(len(cells))
        for number in np.unique(mesh.types[cells]):
            alike = mesh.types[cells] == number
            corners = mesh.ends[cells[alike], None] + np.arange(-SHAPES[number].n_corners, 0)
            offsets = mesh.points[mesh.connectivity[corners], : mesh.dimension] - places[alike, None]
            found[alike] = (weights_at_origin(number, offsets) * self.values[corners]).sum(axis=1)
        return found
