"""Reads the folder that a run writes, which docs/results.md describes.

NumPy is imported with the first array, so a script that reads no arrays runs in any Python.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from starbte.errors import BadInput
from starbte.results.files import read_columns, read_rows, reading
from starbte.results.trace import Task, read_trace

if TYPE_CHECKING:
    import meshio
    import numpy as np
    from matplotlib.figure import Figure

    from starbte.results.fields import Fields

NO_FOLDER = Path("<result>")  # of a solve that has written nothing
SPREADSHEET_GUARD = r"^'(?=[' \t\r\n]*[=+\-@])"  # before a heading that would pass for a formula


def read_summary(folder: Path) -> dict[str, Any]:
    with reading(folder / "summary.json") as path:
        summary = json.loads(path.read_bytes())
        if not isinstance(summary, dict):
            raise ValueError("it is not a JSON object")
    return summary


class Result:
    """One solution. The arrays over its cells are in the order of the mesh's file.

    The summary is read at once, and each other file when it is first used. A bad one raises BadInput.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.summary = read_summary(folder)

    def _file(self, name: str) -> Path:
        """As long as the folder holds this run, which its time tells from any other."""
        if self.folder == NO_FOLDER:
            raise BadInput(f"only a solve with a folder has {name}")
        with reading(self.folder / "summary.json"):
            then, now = (
                each.get("seconds", {}).get("solve") for each in (self.summary, read_summary(self.folder))
            )
        if now != then:
            raise BadInput(f"{self.folder} now holds another run; give each run a folder of its own")
        return self.folder / name

    @cached_property
    def temperature(self) -> np.ndarray:
        """[cell], K: the mean of the lattice's."""
        return self._cell_array("temperature")

    @cached_property
    def heat_flux(self) -> np.ndarray:
        """[cell, axis], W/m^2."""
        return self._cell_array("heat_flux")

    def _cell_array(self, name: str) -> np.ndarray:
        with reading(self.folder / "fields.vtu"):
            return self.fields.cell_data[name].copy()

    @cached_property
    def centres(self) -> np.ndarray:
        """[cell, axis], m: the mean of its vertices."""
        from starbte.results.cells import centres

        with reading(self.folder / "fields.vtu"):
            return centres(self.fields)

    @cached_property
    def volumes(self) -> np.ndarray:
        """[cell], in m, m^2 or m^3."""
        from starbte.results.cells import volumes

        with reading(self.folder / "fields.vtu"):
            return volumes(self.fields)

    @cached_property
    def fields(self) -> Fields:
        """Those at the run's end."""
        return self.read_fields("fields.vtu")

    @cached_property
    def frames(self) -> dict[float, str]:
        """A transient run's files of fields, by their times."""
        with reading(self._file("fields.pvd")) as path:
            listed = ElementTree.parse(path).iterfind(".//DataSet")
            return {float(frame.attrib["timestep"]): frame.attrib["file"] for frame in listed}

    def read_fields(self, file: str) -> Fields:
        """Those of one of `frames`."""
        from starbte.results.fields import read_vtu

        return read_vtu(self._file(file))

    @cached_property
    def convergence(self) -> dict[str, np.ndarray]:
        """The columns of convergence.csv."""
        return read_columns(self._file("convergence.csv"))

    @cached_property
    def residuals(self) -> list[float]:
        """That column of `convergence`, without NumPy."""
        with reading(self._file("convergence.csv")) as path:
            headings, rows = read_rows(path)
            return [float(dict(zip(headings, row, strict=True))["residual"]) for row in rows]

    @cached_property
    def histories(self) -> dict[str, np.ndarray]:
        """The `time`, and each probe's temperatures under its name and NAME_energy; empty if steady."""
        if "time" not in self.summary:
            return {}
        columns = read_columns(self._file("probes.csv"))
        return {re.sub(SPREADSHEET_GUARD, "", heading): values for heading, values in columns.items()}

    @cached_property
    def tasks(self) -> list[Task]:
        """Those of a run with --trace."""
        return read_trace(self._file("tasks.csv"))

    def plot(
        self,
        *,
        fourier: Result | None = None,
        slices: Sequence[tuple[str, float]] = (),
        lines: Sequence[tuple[Sequence[float], Sequence[float]]] = (),
        zoom: str | Sequence[float] = "auto",
        measured: str | os.PathLike[str] | None = None,
    ) -> list[Figure]:
        """The pictures of `starbte plot`, as figures of pyplot that are labelled with their names.

        `fourier` is the same case by Fourier's law. In metres, a slice is ("z", position), a line its two
        ends, and a zoom (x0, x1, y0, y1).
        """
        from starbte.pictures.showing import show

        return show(self, fourier, slices, lines, zoom, measured)

    def to_meshio(self) -> meshio.Mesh:
        """The mesh, in metres, with copies of the arrays of fields.vtu."""
        import meshio

        from starbte.results.cells import SHAPES, runs, vertices

        fields = self.fields
        blocks = [(SHAPES[fields.types[run.start]], run) for run in runs(fields)]
        return meshio.Mesh(
            fields.points.copy(),
            [(shape.name, vertices(fields, shape, run)) for shape, run in blocks],
            {name: values.copy() for name, values in fields.point_data.items()},
            {name: [values[run].copy() for _, run in blocks] for name, values in fields.cell_data.items()},
        )

    def __repr__(self) -> str:
        summary = self.summary
        state = "converged" if summary["converged"] else "NOT CONVERGED"
        moment = f" at {summary['time']['reached']:g} s" if "time" in summary else ""
        return (
            f"<starbte.{type(self).__name__}: {summary['size']['cells']} cells from "
            f"{summary['temperature']['min']:.6g} to {summary['temperature']['max']:.6g} K{moment}, "
            f"{state} after {summary['sweeps']} sweeps>"
        )


def read(folder: str | os.PathLike[str]) -> Result:
    """Opens the results of one run."""
    return Result(Path(folder).absolute())
