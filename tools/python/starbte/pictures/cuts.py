"""Exact cuts through a field, by a plane or along a line."""

from dataclasses import dataclass

import numpy as np

from starbte.pictures.field import Field
from starbte.pictures.mesh import measures
from starbte.pictures.ragged import integers_within

ROUNDING = 1e-9  # of the body's extent: what is nearer to a plane lies on it
LONGEST_PIECE = 1 / 400  # of a profile: temperatures curve in a cell that is no simplex

# The pieces of a cut simplex, as the edges that hold their corners. Its own corners are sorted by height,
# and the keys are their number and how many of them are not above the plane.
PIECES = {
    (3, 1): [[(0, 1), (0, 2)]],
    (3, 2): [[(0, 2), (1, 2)]],
    (4, 1): [[(0, 1), (0, 2), (0, 3)]],
    (4, 2): [[(0, 2), (0, 3), (1, 3)], [(0, 2), (1, 3), (1, 2)]],
    (4, 3): [[(0, 3), (1, 3), (2, 3)]],
}


@dataclass(frozen=True)
class Plane:
    axis: int  # of its normal
    position: float

    @property
    def axes(self) -> list[int]:
        return [axis for axis in range(3) if axis != self.axis]


@dataclass(frozen=True)
class Line:
    start: np.ndarray
    end: np.ndarray


@dataclass(frozen=True)
class Profile:
    """Both ends of each piece of a line, in order. NaN marks where it leaves the body."""

    share: np.ndarray  # of the way from start to end
    temperature: np.ndarray
    flux: np.ndarray  # [end, axis of the mesh]
    material: np.ndarray


def cut(field: Field, point_heights: np.ndarray) -> Field:
    """Where a linear function of the points is zero. The simplices have one corner less, and may be none."""
    point_heights = np.where(abs(point_heights) > ROUNDING * np.ptp(point_heights), point_heights, 0)
    n_corners = field.simplices.shape[1]
    balance = np.sign(point_heights).astype(np.int8)[field.simplices].sum(axis=1, dtype=np.int8)
    met = np.flatnonzero(abs(balance) < n_corners)
    heights = point_heights[field.simplices[met]]

    # What only touches the plane from below is mirrored, and comes last, to fill in where nothing is above.
    mirrored = heights.max(axis=1) == 0
    heights[mirrored] *= -1
    order = heights.argsort(axis=1)
    n_below = (heights <= 0).sum(axis=1)
    pieces = [
        (chosen, order[chosen][:, edges])
        for side in (~mirrored, mirrored)
        for count in range(1, n_corners)
        for chosen in [np.flatnonzero(side & (n_below == count))]
        for edges in PIECES[n_corners, count]
    ]
    parent, edges = (
        met[np.concatenate([chosen for chosen, _ in pieces])],
        np.concatenate([e for _, e in pieces]),
    )

    # Each new corner lies on an edge [piece, corner, end], or on its first point.
    ends = field.simplices[parent[:, None, None], edges].astype(np.int64)
    low, high = point_heights[ends[..., 0]], point_heights[ends[..., 1]]
    share = low / (low - high)
    keys = ends[..., 0] * len(field.points) + np.where(low == 0, ends[..., 0], ends[..., 1])
    _, first, simplices = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    simplices = simplices.reshape(keys.shape)
    start, end = field.points[ends.reshape(-1, 2)[first].T]
    temperature = field.temperature[parent[:, None, None], edges]

    distinct, kept = np.unique(np.sort(simplices, axis=1), axis=0, return_index=True)
    kept = kept[np.diff(distinct, axis=1).all(axis=1)]
    return Field(
        points=start + share.ravel()[first, None] * (end - start),
        simplices=simplices[kept],
        temperature=(temperature[..., 0] + share * (temperature[..., 1] - temperature[..., 0]))[kept],
        flux=field.flux[parent[kept]],
        region=field.region[parent[kept]],
        material=field.material[parent[kept]],
        cell=field.cell[parent[kept]],
        interpolant=field.interpolant,
    )


def section(field: Field, plane: Plane) -> Field:
    return cut(field, field.points[:, plane.axis] - plane.position)


def most_telling_plane(field: Field, point: np.ndarray) -> Plane:
    """Of the three through a point, the one with the most heat along it and the widest temperatures."""

    def interest(plane: Plane) -> float:
        shown = section(field, plane)
        areas = measures(shown.corners(plane.axes))
        return float(areas @ np.linalg.norm(shown.flux[:, plane.axes], axis=1) * np.ptp(shown.temperature))

    return max((Plane(axis, point[axis]) for axis in (2, 1, 0)), key=interest)


def subdivide(spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Equal pieces of spans [span, end]: the span of each, and its ends [piece, end]."""
    counts = np.ceil((spans[:, 1] - spans[:, 0]) / LONGEST_PIECE)
    parent, number = integers_within(np.zeros_like(counts), counts)
    along = (number[:, None] + [0, 1]) / counts[parent, None]
    return parent, (1 - along) * spans[parent, :1] + along * spans[parent, 1:]


def profile(field: Field, line: Line) -> Profile:
    """Cuts by planes that meet in the line. The arrays are empty if it misses the body."""
    extent = np.ptp(field.points, axis=0)  # in its units, a thin film is as well resolved as a cube
    direction = (line.end - line.start) / extent
    for normal in np.linalg.svd(direction[None])[2][1:]:
        if len(field.simplices):
            field = cut(field, (field.points - line.start) @ (normal / extent))

    shares = ((field.points - line.start) @ (direction / extent) / (direction @ direction))[field.simplices]
    shares.sort(axis=1)
    clipped = shares.clip(0, 1)
    inside = np.flatnonzero(clipped[:, 1] - clipped[:, 0] > ROUNDING * (shares[:, 1] - shares[:, 0]))
    inside = inside[clipped[inside, 0].argsort()]
    parent, pieces = subdivide(clipped[inside])
    simplex, share = inside[parent].repeat(2), pieces.ravel()
    places = line.start + np.outer(share, line.end - line.start)

    gaps = 2 + 2 * np.flatnonzero(pieces[1:, 0] - pieces[:-1, 1] > ROUNDING)
    temperature = field.interpolant.at(field.cell[simplex], places)
    ends = share, temperature, field.flux[simplex], field.material[simplex].astype(float)
    return Profile(*(np.insert(values, gaps, np.nan, axis=0) for values in ends))


def axis_lines(field: Field, point: np.ndarray) -> list[Line]:
    """Through a point, from side to side of the bounding box."""
    lower, upper = field.points.min(axis=0), field.points.max(axis=0)
    return [
        Line(np.where(along, lower, point), np.where(along, upper, point))
        for along in np.eye(field.dimension, dtype=bool)
    ]
