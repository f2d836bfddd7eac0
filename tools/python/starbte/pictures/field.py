"""The temperature and the heat flux of a result, on simplices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from starbte.pictures.basis import Interpolant
from starbte.pictures.jumps import restore_jumps
from starbte.pictures.mesh import Mesh
from starbte.results.cells import SHAPES
from starbte.results.fields import Fields


@dataclass(frozen=True)
class Field:
    """A body, or a cut through one. Temperatures are linear in each simplex, and may jump between two."""

    points: np.ndarray  # [point, axis of the mesh], m
    simplices: np.ndarray  # [simplex, corner], indices of points
    temperature: np.ndarray  # [simplex, corner], K
    flux: np.ndarray  # [simplex, axis of the mesh], W/m^2
    region: np.ndarray  # [simplex]
    material: np.ndarray  # [simplex], its place among the case's materials
    cell: np.ndarray  # [simplex], the one that it is a piece of
    interpolant: Interpolant  # the cells' own temperatures, which the simplices match only at their corners

    @property
    def dimension(self) -> int:
        return int(self.points.shape[1])

    def corners(self, axes: Sequence[int]) -> np.ndarray:
        """[simplex, corner, axis], m."""
        return self.points[:, axes][self.simplices]


def finite(arrays: Mapping[str, np.ndarray], name: str) -> np.ndarray:
    if not np.isfinite(arrays[name]).all():
        raise ValueError(f"its array '{name}' holds values that are not finite")
    return arrays[name]


def on_simplices(fields: Fields, has_interfaces: bool) -> tuple[Field, np.ndarray]:
    """The field, and the centre of its hottest cell."""
    if len(fields.types) == 0 or not np.isin(fields.types, list(SHAPES)).all():
        raise ValueError("its cells are not of StarBTE's shapes")
    mesh = Mesh(finite(vars(fields), "points"), fields.connectivity, fields.offsets, fields.types)
    cell_means, flux, region = (
        finite(fields.cell_data, name) for name in ("temperature", "heat_flux", "region")
    )
    material = fields.cell_data.get("material", np.zeros_like(region))
    temperature = finite(fields.point_data, "temperature")[mesh.connectivity]
    if has_interfaces:
        restore_jumps(mesh, temperature, cell_means, material if material.any() else region)

    corners, cell = mesh.split(np.arange(len(mesh.types)))
    # A stray point must not widen the bounds.
    used = np.bincount(mesh.connectivity, minlength=len(mesh.points)) > 0
    field = Field(
        points=mesh.points[used, : mesh.dimension],
        simplices=(np.cumsum(used, dtype=np.int32) - 1)[mesh.connectivity][corners],
        temperature=temperature[corners],
        flux=flux[cell, : mesh.dimension],
        region=region[cell],
        material=material[cell],
        cell=cell,
        interpolant=Interpolant(mesh, temperature),
    )
    # Where a whole layer is equally hot, rounding must not choose the cell.
    hottest = np.flatnonzero(cell_means >= cell_means.max() - 1e-6 * np.ptp(temperature))
    return field, mesh.centroids(hottest[[len(hottest) // 2]])[0]
