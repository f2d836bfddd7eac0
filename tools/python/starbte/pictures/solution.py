"""A result in the form that the pictures need, with all that they rely on checked."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from starbte.pictures.field import Field, on_simplices
from starbte.results import Result
from starbte.results.files import reading


@dataclass(frozen=True)
class Bands:
    """Those of one material, by rising free path."""

    free_path: np.ndarray
    heat_share: np.ndarray
    bulk_share: np.ndarray


@dataclass(frozen=True)
class Convergence:
    """A row for each sweep, or for each time that a transient run reports, which may be many steps apart."""

    converged: bool
    tolerance: float
    sweep: np.ndarray
    residual: np.ndarray
    time: np.ndarray | None
    n_steps: int  # 0 if steady


@dataclass(frozen=True)
class Histories:
    time: np.ndarray
    probes: dict[str, np.ndarray]  # lattice temperatures


@dataclass(frozen=True)
class Solution:
    equation: str
    problem: dict[str, object]  # the case, less how it was solved
    time: float | None  # of the field, if transient
    field: Field
    hottest: np.ndarray  # the centre of that cell
    convergence: Convergence
    histories: Histories | None
    bands: dict[str, Bands]  # by material; only a steady Boltzmann solve has any
    flux_along: np.ndarray | None  # [simplex] W/m^2 down the gradient, if the case has one


def sort_bands(lists: dict[str, list[float]]) -> Bands:
    table = np.array([lists["mean_free_path"], lists["heat_share"], lists["bulk_share"]], float)
    if not np.isfinite(table).all():
        raise ValueError("its bands hold values that are not numbers")
    present = table[:, table[0] > 0]
    return Bands(*present[:, present[0].argsort()])


def lattice_histories(columns: Mapping[str, np.ndarray]) -> Histories:
    """Each probe's column is followed by one of its energy temperature."""
    if len(columns["time"]) == 0:
        raise ValueError("it has no rows")
    return Histories(columns["time"], dict(list(columns.items())[1::2]))


def solution_of(result: Result) -> Solution:
    folder, summary = result.folder, result.summary
    with reading(folder / "summary.json"):
        solver = summary["case"]["solver"]
        equation = "Fourier" if solver["equation"] == "fourier" else "Boltzmann"
        problem = {key: value for key, value in summary["case"].items() if key not in ("solver", "angles")}
        converged, tolerance = bool(summary["converged"]), float(solver["tolerance"])
        time = float(summary["time"]["reached"]) if "time" in summary else None
        n_steps = int(summary["time"]["steps"]) if "time" in summary else 0
        gradient = np.r_[np.array(summary["case"].get("gradient", []), float).ravel(), 0, 0, 0][:3]
        bands = {material: sort_bands(lists) for material, lists in summary.get("bands", {}).items()}
    with reading(folder / "convergence.csv"):
        columns = result.convergence
        convergence = Convergence(
            converged, tolerance, columns["sweep"], columns["residual"], columns.get("time"), n_steps
        )
    with reading(folder / "probes.csv"):
        histories = None if time is None else lattice_histories(result.histories)
    with reading(folder / "fields.vtu"):
        field, hottest = on_simplices(result.fields, has_interfaces=bool(summary.get("interfaces")))
        slope = np.linalg.norm(gradient)
        along = result.fields.cell_data["heat_flux"][field.cell] @ (-gradient / slope) if slope else None
    return Solution(equation, problem, time, field, hottest, convergence, histories, bands, along)
