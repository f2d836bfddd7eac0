"""Reads VTK files as StarBTE writes them: each array is base64 of its length in 8 bytes and its values."""

import base64
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from starbte.results.files import reading


@dataclass(frozen=True)
class Fields:
    """A mesh as VTK lists it, and the arrays on it. Cells are in the order of the mesh file."""

    points: np.ndarray  # [point, axis], m; always three axes
    connectivity: np.ndarray  # the points of each cell in turn
    offsets: np.ndarray  # [cell], where its points end in `connectivity`
    types: np.ndarray  # [cell], VTK's number for its shape
    point_data: dict[str, np.ndarray]
    cell_data: dict[str, np.ndarray]


def decode(element: ElementTree.Element) -> np.ndarray:
    data = base64.b64decode(element.text or "")
    if element.get("format") != "binary" or int.from_bytes(data[:8], "little") != len(data) - 8:
        raise ValueError(f"its array '{element.get('Name')}' is not as StarBTE writes it")
    values = np.frombuffer(data, np.dtype(element.attrib["type"].lower()).newbyteorder("<"), offset=8)
    width = int(element.get("NumberOfComponents", 1))
    return values.reshape(-1, width) if width > 1 else values


def expect_rows(n_rows: int, **arrays: np.ndarray) -> None:
    for name, values in arrays.items():
        if len(values) != n_rows:
            raise ValueError(f"its array '{name}' has {len(values)} rows, not {n_rows}")


def read_vtu(path: Path) -> Fields:
    with reading(path):
        tree = ElementTree.parse(path)
        points, cells, point_data, cell_data = (
            {array.attrib["Name"]: decode(array) for array in tree.iterfind(f".//{section}/DataArray")}
            for section in ("Points", "Cells", "PointData", "CellData")
        )
        fields = Fields(
            points["Points"], cells["connectivity"], cells["offsets"], cells["types"], point_data, cell_data
        )
        expect_rows(len(fields.points), **point_data)
        expect_rows(len(fields.types), offsets=fields.offsets, **cell_data)
        expect_rows(fields.offsets.max(initial=0), connectivity=fields.connectivity)
    return fields
