"""The temperature and the heat flux of a result, on simplices."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pictures.files import Vtu
from pictures.shapes import measures, split_cells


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


def sum_by(group: np.ndarray, values: np.ndarray, n_groups: int) -> np.ndarray:
    """The sums of the rows of each group."""
    columns = values.reshape(len(group), -1).T
    sums = np.column_stack([np.bincount(group, column, n_groups) for column in columns])
    return sums.reshape(n_groups, *values.shape[1:])


def extrapolate(group: np.ndarray, offsets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each group of samples, the value at offset 0 of the linear function that fits them best."""
    counts = np.bincount(group)

    def mean(samples: np.ndarray) -> np.ndarray:
        return (sum_by(group, samples, len(counts)).T / counts).T

    offsets = offsets / np.sqrt(mean(offsets**2) + np.finfo(float).tiny)[group]  # cells may be very flat
    centre, level = mean(offsets), mean(values)
    spread = offsets - centre[group]
    covariance = mean(spread[:, :, None] * spread[:, None, :])
    # The ridge leaves the function level along directions in which the samples do not spread.
    ridge = 1e-10 * np.eye(offsets.shape[1])
    slope = np.linalg.solve(covariance + ridge, mean(spread * (values - level[group])[:, None])[..., None])
    return level - (slope[..., 0] * centre).sum(axis=1)


def restore_jumps(field: Field, cell: np.ndarray, cell_means: np.ndarray) -> None:
    """The file gives a point between regions one temperature. Extrapolates one from each side instead."""
    simplices = field.simplices
    some_region = np.zeros(len(field.points), field.region.dtype)
    some_region[simplices] = field.region[:, None]
    shared = np.zeros(len(field.points), bool)
    shared[simplices[some_region[simplices] != field.region[:, None]]] = True
    simplex, corner = np.nonzero(shared[simplices])
    if len(simplex) == 0:
        return
    point = simplices[simplex, corner]
    _, side = np.unique(point + len(shared) * field.region[simplex].astype(np.int64), return_inverse=True)

    near = np.isin(cell, cell[simplex])
    corners = field.points[simplices[near]]
    volumes = measures(corners)[:, None]
    moments = sum_by(cell[near], np.hstack([volumes, volumes * corners.mean(axis=1)]), len(cell_means))
    centroids = moments[cell[simplex], 1:] / moments[cell[simplex], :1]

    # The samples are the means of the cells on that side, and their corners that are not shared.
    sample, inner = np.nonzero(~shared[simplices[simplex]])
    places = np.vstack([centroids, field.points[simplices[simplex[sample], inner]]])
    values = np.r_[cell_means[cell[simplex]], field.temperature[simplex[sample], inner]]
    offsets = places - field.points[np.r_[point, point[sample]]]
    field.temperature[simplex, corner] = extrapolate(np.r_[side, side[sample]], offsets, values)[side]


def read_field(path: Path, has_interfaces: bool) -> tuple[Field, np.ndarray]:
    """The field, and the centre of its hottest cell."""
    vtu = Vtu(path)
    types = vtu.array("Cells", "types")
    n_cells = len(types)
    simplices, cell = split_cells(
        types, vtu.array("Cells", "offsets", n_cells), vtu.array("Cells", "connectivity")
    )
    dimension = simplices.shape[1] - 1
    points = vtu.array("Points", "Points")[:, :dimension]
    point_means = vtu.array("PointData", "temperature", len(points))
    cell_means = vtu.array("CellData", "temperature", n_cells)

    used = np.zeros(len(points), bool)  # a stray point must not widen the bounds
    used[simplices] = True
    field = Field(
        points=points[used],
        simplices=(np.cumsum(used, dtype=np.int32) - 1)[simplices],
        temperature=point_means[simplices],
        flux=vtu.array("CellData", "heat_flux", n_cells)[cell, :dimension],
        region=vtu.array("CellData", "region", n_cells)[cell],
    )
    if has_interfaces:
        restore_jumps(field, cell, cell_means)

    # Where a whole layer is equally hot, rounding must not choose the cell.
    hottest = np.flatnonzero(cell_means >= cell_means.max() - 1e-6 * np.ptp(point_means[used]))
    return field, points[np.unique(simplices[cell == hottest[len(hottest) // 2]])].mean(axis=0)
