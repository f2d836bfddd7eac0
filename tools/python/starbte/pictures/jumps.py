"""The file gives a point on an interface one temperature. This restores one for each side."""

import numpy as np

from starbte.pictures.mesh import Mesh
from starbte.pictures.ragged import integers_within, sum_by


def extrapolate(group: np.ndarray, offsets: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each group of samples, the best linear fit's value at offset 0, and whether they determine it.

    The fit is level along directions in which the samples hardly spread.
    """
    counts = np.bincount(group)

    def mean(samples: np.ndarray) -> np.ndarray:
        return (sum_by(group, samples, len(counts)).T / counts).T

    offsets = offsets / np.sqrt(mean(offsets**2) + np.finfo(float).tiny)[group]  # cells may be very flat
    centre, level = mean(offsets), mean(values)
    spread = offsets - centre[group]
    variances, directions = np.linalg.eigh(mean(spread[:, :, None] * spread[:, None, :]))
    spreads = variances > 1e-2
    trend = mean(spread * (values - level[group])[:, None])
    slopes = np.einsum("ga,gad->gd", trend, directions) / np.where(spreads, variances, np.inf)
    return level - np.einsum("ga,gad,gd->g", centre, directions, slopes), spreads.all(axis=1)


def restore_jumps(mesh: Mesh, temperature: np.ndarray, cell_means: np.ndarray, region: np.ndarray) -> None:
    """Replaces the temperatures of the corners that lie between regions."""
    starts = np.r_[0, mesh.ends[:-1]]
    cell = np.arange(len(starts)).repeat(mesh.ends - starts)
    point, corner_region = mesh.connectivity, region[cell].astype(np.int64)
    some_region = np.zeros(len(mesh.points), np.int64)
    some_region[point] = corner_region
    unknown = np.isin(point, point[some_region[point] != corner_region])

    # The samples are the means of the cells on one side of a point, and their known corners. A point with
    # too few, as where an interface meets a wall, gains its neighbours in the next round.
    points = mesh.points[:, : mesh.dimension]
    for _ in range(mesh.dimension):
        corners = np.flatnonzero(unknown)
        if len(corners) == 0:
            return
        cells = cell[corners]
        side = np.unique(point[corners] + len(points) * corner_region[corners], return_inverse=True)[1]
        asking, fellow = integers_within(starts[cells], mesh.ends[cells])
        asking, fellow = asking[~unknown[fellow]], fellow[~unknown[fellow]]
        fitted, determined = extrapolate(
            np.r_[side, side[asking]],
            np.vstack([mesh.centroids(cells), points[point[fellow]]])
            - points[point[np.r_[corners, corners[asking]]]],
            np.r_[cell_means[cells], temperature[fellow]],
        )
        temperature[corners], unknown[corners] = fitted[side], ~determined[side]
