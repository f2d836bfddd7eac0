"""Samples triangles on a grid of pixels.

Matplotlib's own search for a point's triangle is far slower, and refuses the slivers that cuts leave.
"""

import numpy as np

from starbte.pictures.ragged import integers_within


def interpolate(start: np.ndarray, end: np.ndarray, column: int, position: np.ndarray) -> np.ndarray:
    """The rows between start and end at which a column reaches a position."""
    share = (position - start[:, column]) / (end[:, column] - start[:, column])
    return start + share[:, None] * (end - start)


def rasterise(corners: np.ndarray, values: np.ndarray, width: int, height: int) -> np.ndarray:
    """Values [triangle, corner, quantity] at the centres of pixels [row, column, quantity]; NaN outside.

    The corners [triangle, corner, axis] are scaled so that the pixels fill the unit square.
    """
    vertices = np.concatenate([corners * (width, height) - 0.5, values], axis=2)
    bottom, middle, top = np.take_along_axis(vertices, vertices[..., 1:2].argsort(axis=1), 1).swapaxes(0, 1)
    image = np.full((height, width, values.shape[2]), np.nan, np.float64)
    for low, high in ((bottom, middle), (middle, top)):
        triangle, row = integers_within(low[:, 1].clip(0, height), high[:, 1].clip(0, height))
        one = interpolate(low[triangle], high[triangle], 1, row)
        other = interpolate(bottom[triangle], top[triangle], 1, row)
        span, column = integers_within(*np.sort([one[:, 0], other[:, 0]], axis=0).clip(0, width))
        image[row[span], column] = interpolate(one[span], other[span], 0, column)[:, 2:]
    return image
