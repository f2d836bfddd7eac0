"""A result that the library holds in memory."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from starbte.binding.arrays import copied
from starbte.binding.context import Context, make_call
from starbte.binding.library import CData, c_string, lib, printed
from starbte.results import NO_FOLDER, Result
from starbte.results.fields import Fields

CONVERGENCE_COLUMNS = ("sweep", "residual", "seconds", "time")


class Solved(Result):
    """It needs no model. Each array is copied when it is first used, so it outlives the result too."""

    def __init__(self, handle: CData, context: Context, folder: Path | None) -> None:
        self._handle, self._context = handle, context
        self.folder = folder or NO_FOLDER
        self.summary = json.loads(printed(lambda stream: lib.starbte_result_print_summary(handle, stream)))

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Writes the files of `starbte run`, in place of any other run's. Every rank calls it."""
        make_call(
            lambda call: call.check(lib.starbte_result_write(self._handle, c_string(folder), call.error))
        )

    def describe(self) -> str:
        """What `starbte run` prints; on the first rank."""
        return make_call(lambda _: printed(lambda stream: lib.starbte_result_describe(self._handle, stream)))

    def _table(self, name: str) -> np.ndarray:
        field = lib.starbte_result_field(self._handle, name.encode())
        return copied(field.values, np.float64, field.n_rows, field.n_columns)

    @cached_property
    def temperature(self) -> np.ndarray:
        return self._table("temperature")[:, 0]

    @cached_property
    def heat_flux(self) -> np.ndarray:
        return self._table("heat_flux")

    @cached_property
    def centres(self) -> np.ndarray:
        return self._table("centre")

    @cached_property
    def volumes(self) -> np.ndarray:
        return self._table("volume")[:, 0]

    @cached_property
    def fields(self) -> Fields:
        grid = lib.starbte_result_grid(self._handle)
        tables = {
            name: self._table(name)
            for name in ("temperature", "energy_temperature", "heat_flux", "band_temperature")
        }
        cell_data = {name: t[:, 0] if t.shape[1] == 1 else t for name, t in tables.items() if t.size}
        for name, numbers in ("region", grid.regions), ("material", grid.materials):
            if numbers:
                cell_data[name] = copied(numbers, np.int32, grid.n_cells)
        return Fields(
            copied(grid.coordinates, np.float64, grid.n_vertices, 3),
            copied(grid.connectivity, np.int32, grid.offsets[grid.n_cells - 1]),
            copied(grid.offsets, np.int32, grid.n_cells),
            copied(grid.types, np.uint8, grid.n_cells),
            {"temperature": self._table("vertex_temperature")[:, 0]},
            cell_data,
        )

    @cached_property
    def convergence(self) -> dict[str, np.ndarray]:
        names = CONVERGENCE_COLUMNS[: 4 if "time" in self.summary else 3]
        return dict(zip(names, self._table("convergence").reshape(-1, len(names)).T, strict=True))

    @cached_property
    def residuals(self) -> list[float]:
        return list(self.convergence["residual"])

    @cached_property
    def histories(self) -> dict[str, np.ndarray]:
        if "time" not in self.summary:
            return {}
        names = ["time", *(probe + suffix for probe in self.summary["probes"] for suffix in ("", "_energy"))]
        return dict(zip(names, self._table("probes").reshape(-1, len(names)).T, strict=True))

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or a copy is a plain Result, with all its arrays."""
        kept = "folder", "summary", "fields", "centres", "volumes", "convergence", "residuals", "histories"
        return object.__new__, (Result,), {name: getattr(self, name) for name in kept}
