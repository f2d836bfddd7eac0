"""What the pictures need from a folder of results."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pictures.field import Field, read_field
from pictures.files import read_columns, reading


@dataclass(frozen=True)
class Bands:
    """Those of one material, by rising free path."""

    free_path: np.ndarray
    heat_share: np.ndarray
    bulk_share: np.ndarray


@dataclass(frozen=True)
class Convergence:
    """A row for each sweep, or for each step of a transient run."""

    converged: bool
    tolerance: float
    sweep: np.ndarray
    residual: np.ndarray
    time: np.ndarray | None


@dataclass(frozen=True)
class Histories:
    time: np.ndarray
    probes: dict[str, np.ndarray]  # lattice temperatures


@dataclass(frozen=True)
class Result:
    equation: str
    problem: dict[str, object]  # the case, less how it was solved
    time: float | None  # of the field, if transient
    field: Field
    hottest: np.ndarray  # the centre of that cell
    convergence: Convergence
    histories: Histories | None
    bands: dict[str, Bands] | None


def sort_bands(lists: dict[str, list[float]]) -> Bands:
    table = np.array([lists["mean_free_path"], lists["heat_share"], lists["bulk_share"]], float)
    if not np.isfinite(table).all():
        raise ValueError("its bands hold values that are not numbers")
    present = table[:, table[0] > 0]
    return Bands(*present[:, present[0].argsort()])


def read_histories(path: Path) -> Histories:
    headings, columns = read_columns(path)
    if headings[0] != "time":
        raise KeyError("time")
    if columns.size == 0:
        raise ValueError("it has no rows")
    return Histories(columns[0], dict(zip(headings[1::2], columns[1::2], strict=True)))


def read_result(folder: Path) -> Result:
    with reading(folder / "summary.json") as path:
        summary = json.loads(path.read_bytes())
        solver = summary["case"]["solver"]
        equation = "Fourier" if solver.get("equation") == "fourier" else "Boltzmann"
        problem = {key: value for key, value in summary["case"].items() if key not in ("solver", "angles")}
        converged, tolerance = bool(summary["converged"]), float(solver["tolerance"])
        time = float(summary["time"]["reached"]) if "time" in summary else None
        bands = None
        if "bands" in summary:
            bands = {material: sort_bands(lists) for material, lists in summary["bands"].items()}
    with reading(folder / "convergence.csv") as path:
        columns = dict(zip(*read_columns(path), strict=True))
        convergence = Convergence(
            converged, tolerance, columns["sweep"], columns["residual"], columns.get("time")
        )
    with reading(folder / "probes.csv") as path:
        histories = None if time is None else read_histories(path)
    with reading(folder / "fields.vtu") as path:
        field, hottest = read_field(path, has_interfaces=bool(summary.get("interfaces")))
    return Result(equation, problem, time, field, hottest, convergence, histories, bands)
