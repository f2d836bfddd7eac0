"""The temperature and the heat flux of a result, on simplices."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pictures.files import Vtu
from pictures.jumps import restore_jumps
from pictures.mesh import SHAPES, Mesh


@dataclass(frozen=True)
class Field:
    """A body, or a cut through one. Temperatures are linear in each simplex, and may jump between two."""

    points: np.ndarray  # [point, axis of the mesh], m
    simplices: np.ndarray  # [simplex, corner], indices of points
    temperature: np.ndarray  # [simplex, corner], K
    flux: np.ndarray  # [simplex, axis of the mesh], W/m^2
    region: np.ndarray  # [simplex]

    @property
    def dimension(self) -> int:
        return int(self.points.shape[1])


def read_mesh(vtu: Vtu) -> Mesh:
    types = vtu.array("Cells", "types")
    if len(types) == 0 or not np.isin(types, list(SHAPES)).all():
        raise ValueError("its cells are not of StarBTE's shapes")
    ends = vtu.array("Cells", "offsets", len(types))
    return Mesh(vtu.array("Points", "Points"), vtu.array("Cells", "connectivity", ends[-1]), ends, types)


def read_field(path: Path, has_interfaces: bool) -> tuple[Field, np.ndarray]:
    """The field, and the centre of its hottest cell."""
    vtu = Vtu(path)
    mesh = read_mesh(vtu)
    cell_means, flux, region = (
        vtu.array("CellData", name, len(mesh.types)) for name in ("temperature", "heat_flux", "region")
    )
    temperature = vtu.array("PointData", "temperature", len(mesh.points))[mesh.connectivity]
    if has_interfaces:
        restore_jumps(mesh, temperature, cell_means, region)

    corners, cell = mesh.split(np.arange(len(mesh.types)))
    used = (
        np.bincount(mesh.connectivity, minlength=len(mesh.points)) > 0
    )  # a stray point must not widen the bounds
    field = Field(
        points=mesh.points[used, : mesh.dimension],
        simplices=(np.cumsum(used, dtype=np.int32) - 1)[mesh.connectivity][corners],
        temperature=temperature[corners],
        flux=flux[cell, : mesh.dimension],
        region=region[cell],
    )
    # Where a whole layer is equally hot, rounding must not choose the cell.
    hottest = np.flatnonzero(cell_means >= cell_means.max() - 1e-6 * np.ptp(temperature))
    return field, mesh.centroids(hottest[[len(hottest) // 2]])[0]
