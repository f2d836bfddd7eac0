"""Reads the values of --slice, --line and --zoom, and checks them against the mesh."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from starbte.errors import BadInput
from starbte.pictures.cuts import Line, Plane, profile, section
from starbte.pictures.field import Field
from starbte.pictures.spot import Window

SLACK = 1e-5  # of the extent, so that a bound may be copied from a message


@dataclass(frozen=True)
class Options:
    """As typed."""

    slices: Sequence[str] = ()
    lines: Sequence[str] = ()
    zoom: str = "auto"
    measured: Path | None = None


def outside(option: str, field: Field, folder: Path) -> BadInput:
    bounds = zip("xyz", field.points.min(axis=0), field.points.max(axis=0), strict=False)
    spans = ", ".join(f"{axis} {low:g} to {high:g} m" for axis, low, high in bounds)
    return BadInput(f"{option} lies outside the mesh of {folder / 'fields.vtu'}, which spans {spans}")


def snap(values: np.ndarray, coordinates: np.ndarray) -> np.ndarray | None:
    """The values, moved within the bounds of the coordinates; None if they are further off than the slack."""
    snapped = values.clip(coordinates.min(axis=0), coordinates.max(axis=0))
    return snapped if (abs(snapped - values) <= SLACK * np.ptp(coordinates, axis=0)).all() else None


def parse_slice(text: str, field: Field, folder: Path) -> Plane:
    option = f"--slice {text}"
    name, _, number = text.partition("=")
    try:
        axis, position = ["x", "y", "z"].index(name.strip().lower()), np.array(float(number))
    except ValueError:
        raise BadInput(f"{option}: expected an axis and a position in metres, such as z=2e-8") from None
    if field.dimension < 3:
        raise BadInput(
            f"{option} needs a 3D mesh, but {folder / 'fields.vtu'} is {field.dimension}D: try --line"
        )
    snapped = snap(position, field.points[:, axis])
    if snapped is None or len(section(field, plane := Plane(axis, float(snapped))).simplices) == 0:
        raise outside(option, field, folder)
    return plane


def parse_line(text: str, field: Field, folder: Path) -> Line:
    option = f"--line {text}"
    try:
        ends = np.array([[float(number) for number in end.split(",")] for end in text.split(":")])
    except ValueError:
        ends = np.empty(0)
    if ends.shape != (2, field.dimension):
        point = ",".join("XYZ"[: field.dimension])
        raise BadInput(
            f"{option}: expected {point}:{point} in metres, as {folder / 'fields.vtu'} is {field.dimension}D"
        )
    snapped = snap(ends, field.points)
    if snapped is not None and (snapped[0] == snapped[1]).all():
        raise BadInput(f"{option}: its two ends are the same point")
    if snapped is None or len(profile(field, line := Line(*snapped)).share) == 0:
        raise outside(option, field, folder)
    return line


def parse_zoom(text: str, field: Field, plane: Plane | None, folder: Path) -> Window:
    """The part of the window that lies within the bounds of the plane's map."""
    option = f"--zoom {text}"
    if field.dimension == 1:
        ends = ":".join(text.split(",")[:2]) if "," in text else "X0:X1"
        raise BadInput(
            f"{option} needs a map, but {folder / 'fields.vtu'} is 1D: for a part of it, use --line {ends}"
        )
    try:
        lower, upper = np.sort(np.array(text.split(","), float).reshape(2, 2)).T
    except ValueError:
        raise BadInput(f"{option}: expected auto, none, or X0,X1,Y0,Y1 in metres") from None
    if (lower == upper).any():
        raise BadInput(f"{option}: the window has no area; the order is X0,X1,Y0,Y1")
    axes = plane.axes if plane else [0, 1]
    corners = (section(field, plane) if plane else field).corners(axes)
    whole = Window.around(corners)
    lower, upper = np.maximum(lower, whole.lower), np.minimum(upper, whole.upper)
    window = Window(lower, upper - lower)
    if not (lower < upper).all() or not window.meets(corners).any():
        raise outside(f"{option}, in {' and '.join('xyz'[axis] for axis in axes)},", field, folder)
    if (window.extent > (1 - SLACK) * whole.extent).all():
        raise BadInput(f"{option} holds the whole mesh: give the window in metres, or use --zoom none")
    return window
