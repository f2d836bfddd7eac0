"""Reads the folder that a run writes, which docs/results.md describes.

NumPy is imported with the first array, so a script that reads no arrays runs in any Python.
"""

from __future__ import annotations

import json
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from starbte.results.files import read_columns, read_rows, reading
from starbte.results.trace import Task, read_trace

if TYPE_CHECKING:
    import numpy as np

    from starbte.results.fields import Fields


class Result:
    """The summary is read at once, and each other file when it is first used. A bad one raises BadInput."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with reading(folder / "summary.json") as path:
            self.summary: dict[str, Any] = json.loads(path.read_bytes())
            if not isinstance(self.summary, dict):
                raise ValueError("it is not a JSON object")

    @cached_property
    def fields(self) -> Fields:
        """Those at the run's end."""
        return self.read_fields("fields.vtu")

    @cached_property
    def frames(self) -> dict[float, str]:
        """A transient run's files of fields, by their times."""
        with reading(self.folder / "fields.pvd") as path:
            listed = ElementTree.parse(path).iterfind(".//DataSet")
            return {float(frame.attrib["timestep"]): frame.attrib["file"] for frame in listed}

    def read_fields(self, file: str) -> Fields:
        """Those of one of `frames`."""
        from starbte.results.fields import read_vtu

        return read_vtu(self.folder / file)

    @cached_property
    def convergence(self) -> dict[str, np.ndarray]:
        """The columns of convergence.csv."""
        return read_columns(self.folder / "convergence.csv")

    @cached_property
    def residuals(self) -> list[float]:
        """That column of `convergence`, without NumPy."""
        with reading(self.folder / "convergence.csv") as path:
            headings, rows = read_rows(path)
            return [float(dict(zip(headings, row, strict=True))["residual"]) for row in rows]

    @cached_property
    def histories(self) -> dict[str, np.ndarray]:
        """The columns of a transient run's probes.csv."""
        return read_columns(self.folder / "probes.csv")

    @cached_property
    def tasks(self) -> list[Task]:
        """Those of a run with --trace."""
        return read_trace(self.folder / "tasks.csv")


def read(folder: str | os.PathLike[str]) -> Result:
    """Opens the results of one run."""
    return Result(Path(folder))
