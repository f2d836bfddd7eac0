"""Reads the values of --slice and --line, and checks them against the mesh."""

from pathlib import Path

import numpy as np

from starbte.errors import BadInput
from starbte.pictures.cuts import Line, Plane, profile, section
from starbte.pictures.field import Field

SLACK = 1e-5  # of the extent, so that a bound may be copied from a message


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
