"""The scales of colour in a map of the temperature."""

from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from starbte.pictures.field import Field
from starbte.pictures.frame import Frame
from starbte.pictures.spot import Window
from starbte.pictures.style import temperature_range

LEAST_SHARE = 0.4  # of a scale, that a panel must fill to be read
FRINGE = 0.05  # of a panel's area, at either end of its temperatures
SAMPLES_PER_INCH = 30


def temperatures_in(field: Field, frame: Frame, but: Window | None = None) -> np.ndarray:
    """Those of the corners in a frame, and of some pixels, since it may cut through cells."""
    corners = np.concatenate([field.corners(frame.axes), field.temperature[..., None]], axis=2)
    samples = np.vstack(
        [each.reshape(-1, 3) for each in (corners, frame.sample(field, corners, SAMPLES_PER_INCH))]
    )
    shown = frame.window.holds(samples[:, :2])
    if but and (rest := shown & ~but.holds(samples[:, :2])).any():
        shown = rest
    return samples[shown, 2] if shown.any() else field.temperature.ravel()


def temperatures_around(field: Field, frame: Frame, closer: Window) -> np.ndarray:
    """Those outside a closer window, less any fringe that would leave the rest of the panel flat."""
    every = temperatures_in(field, frame, but=closer)
    pixels = frame.sample(field, field.temperature[..., None], SAMPLES_PER_INCH)
    if np.isnan(pixels).all():
        return every
    core = np.nanquantile(pixels, [FRINGE, 1 - FRINGE])
    is_flat = 1e-3 * np.ptp(every) < np.ptp(core) < LEAST_SHARE * np.ptp(every)  # less may be rounding
    return core if is_flat else every


def colour_scale(low: float, high: float) -> ScalarMappable:
    """Steps of colour between round temperatures, so that their edges are isotherms."""
    margin = 1e-3 * (high - low)  # a trace of overshoot does not earn a step of its own
    step = np.diff(MaxNLocator(40, steps=[1, 2, 2.5, 5, 10]).tick_values(0, high - low))[0]
    first, last = np.floor((low + margin) / step), np.ceil((high - margin) / step)
    shades = matplotlib.colormaps["inferno"](np.linspace(0.14, 0.93, int(last - first)))
    return ScalarMappable(Normalize(first * step, last * step), ListedColormap(shades))


def colour_scales(temperatures: Sequence[np.ndarray]) -> list[ScalarMappable]:
    """For each panel. They are the same one, unless that would leave any nearly flat."""
    if all(np.ptp(each) >= LEAST_SHARE * np.ptp(np.concatenate(temperatures)) for each in temperatures):
        return [colour_scale(*temperature_range(temperatures))] * len(temperatures)
    return [colour_scale(*temperature_range([each])) for each in temperatures]


def overflow(colours: ScalarMappable, temperatures: np.ndarray) -> str:
    """The ends of a colour bar that get an arrow, as Matplotlib names them."""
    shares = colours.norm(temperatures)
    return ["neither", "min", "max", "both"][int(shares.min() < -0.01) + 2 * int(shares.max() > 1.01)]
