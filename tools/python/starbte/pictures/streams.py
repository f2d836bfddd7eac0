"""The lines along the heat flux in a map."""

import numpy as np
from matplotlib.axes import Axes

from starbte.pictures.field import Field
from starbte.pictures.frame import Frame
from starbte.pictures.mesh import measures
from starbte.pictures.ragged import sum_by

FLUX_SAMPLES_PER_INCH = 50


def average_at_corners(field: Field, frame: Frame, values: np.ndarray) -> np.ndarray:
    """From [triangle, value] to [triangle, corner, value], which is continuous."""
    areas = measures(field.corners(frame.axes))[:, None]
    weighted = np.hstack([areas, areas * values]).repeat(3, axis=0)
    sums = sum_by(field.simplices.ravel(), weighted, len(field.points))
    return (sums[:, 1:] / np.maximum(sums[:, :1], np.finfo(float).tiny))[field.simplices]


def sample_flux(field: Field, frame: Frame) -> np.ndarray:
    """The flux along the map [row, column, axis], averaged so that its lines have no kinks."""
    flux = frame.sample(field, average_at_corners(field, frame, field.flux), FLUX_SAMPLES_PER_INCH)

    # Where heat rests, or crosses the plane squarely, the direction along it is only noise.
    noise = np.maximum(0.02 * np.linalg.norm(flux, axis=2), 1e-6 * np.nanmax(abs(flux), initial=0))
    along = flux[..., frame.axes]
    return np.where((np.linalg.norm(along, axis=2) > noise)[..., None], along, np.nan)


def seeds(density: np.ndarray) -> np.ndarray:
    """Starts for lines in the unit square: from just within its edges inwards, which makes them long."""
    inner = (np.linspace(0, 1, int(30 * each))[1:-1] for each in density)  # Matplotlib's grid of free places
    places = np.stack(np.meshgrid(*inner), axis=2).reshape(-1, 2)
    return places[np.minimum(places, 1 - places).min(axis=1).argsort(kind="stable")]


def draw_flux(axes: Axes, frame: Frame, flux: np.ndarray, strongest: float) -> None:
    centres = [
        low + (high - low) * (np.arange(n) + 0.5) / n
        for (low, high), n in zip(frame.limits, flux.shape[1::-1], strict=True)
    ]
    strength = np.nan_to_num(np.linalg.norm(flux, axis=2)) / strongest
    u, v = np.moveaxis(frame.in_units(flux / strongest), 2, 0)
    density = np.maximum(0.18 * frame.inches, 0.25)
    axes.streamplot(
        *centres,
        u,
        v,
        density=tuple(density),
        start_points=frame.in_units(frame.window.lower + frame.window.extent * seeds(density)),
        linewidth=0.3 + 0.8 * np.sqrt(strength),
        color="white",
        arrowsize=0.7,
        minlength=0.15,
    )
