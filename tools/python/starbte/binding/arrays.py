"""NumPy's arrays on their way to the library, and back."""

import numpy as np
from numpy.typing import ArrayLike

from starbte.binding.library import CData, c_string, ffi
from starbte.errors import BadInput
from starbte.meshes import Mesh


def real_array(values: object, what: str) -> np.ndarray:
    """Contiguous doubles. NumPy would also convert text, and drop a mask or an imaginary part."""
    if np.ma.is_masked(values):
        raise BadInput(f"{what} has masked values")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise BadInput(f"{what} is not an array: {error}") from None
    if array.dtype.kind not in "fiu":
        raise BadInput(f"{what} must hold real numbers, not {array.dtype.name}")
    return np.require(array, np.float64, "CA")


def cell_values(values: ArrayLike, n_cells: int, what: str) -> CData:
    array = real_array(values, what)
    if array.shape != (n_cells,):
        raise BadInput(f"{what} needs a value for each cell, in the shape ({n_cells},), not {array.shape}")
    return ffi.from_buffer("double[]", array.copy())  # which no other thread can change once it is checked


def c_mesh(mesh: Mesh, lent: list[object]) -> CData:
    """It is valid as long as `lent`."""
    names = [ffi.NULL if group.name is None else c_string(group.name) for group in mesh.groups]
    groups = ffi.new(
        "struct starbte_group[]",
        [
            (name, group.shape, len(group.vertices), ffi.from_buffer("int[]", group.vertices))
            for name, group in zip(names, mesh.groups, strict=True)
        ],
    )
    numbers = ffi.new("int[]", [group.number for group in mesh.groups])
    points = ffi.from_buffer("double[]", mesh.points)
    whole = ffi.new("struct starbte_mesh *", (len(mesh.points), points, len(groups), groups, numbers))
    lent += mesh, names, groups, numbers, whole
    return whole


def copied(pointer: CData, dtype: type, *shape: int) -> np.ndarray:
    array: np.ndarray = np.empty(shape, dtype)
    ffi.memmove(array, pointer, array.nbytes)
    return array
