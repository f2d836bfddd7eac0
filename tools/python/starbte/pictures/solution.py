"""A result in the form that the pictures need, with all that they rely on checked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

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
    early_sweeps: int  # before the first step: those of the pilots and of the initial field
    chooses_angles: bool
    follows_temperature: bool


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
    materials: list[str]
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


def equation_of(summary: dict[str, Any]) -> str:
    """Fourier's law was asked for, or all materials obey it."""
    is_fourier = summary["case"]["solver"]["equation"] == "fourier" or summary["size"].get("swept_cells") == 0
    return "Fourier" if is_fourier else "Boltzmann"


def solution_of(result: Result) -> Solution:
    folder, summary = result.folder, result.summary
    with reading(folder / "summary.json"):
        solver = summary["case"]["solver"]
        equation = equation_of(summary)
        problem = {key: value for key, value in summary["case"].items() if key not in ("solver", "angles")}
        if "power_density" in summary.get("arrays", ()):  # which the case does not hold
            problem["power"] = f"{summary['source_power']:.6g}"
        converged, tolerance = bool(summary["converged"]), float(solver["tolerance"])
        time = float(summary["time"]["reached"]) if "time" in summary else None
        n_steps = int(summary["time"]["steps"]) if "time" in summary else 0
        stepping = round(n_steps * summary["time"]["sweeps_per_step"]) if n_steps else 0
        chooses_angles = equation == "Boltzmann" and summary["case"].get("angles") == "auto"
        follows = any(each.get("follows_temperature") for each in summary.get("materials", {}).values())
        materials = list(summary["case"]["materials"])
        gradient = np.r_[np.array(summary["case"].get("gradient", []), float).ravel(), 0, 0, 0][:3]
        bands = {material: sort_bands(lists) for material, lists in summary.get("bands", {}).items()}
    with reading(folder / "convergence.csv"):
        columns = result.convergence
        sweep, residual = columns["sweep"], columns["residual"]
        early_sweeps = max(int(sweep.max(initial=0)) - stepping, 0) if n_steps else 0
        convergence = Convergence(
            converged,
            tolerance,
            sweep,
            residual,
            columns.get("time"),
            n_steps,
            early_sweeps,
            chooses_angles,
            follows,
        )
    with reading(folder / "probes.csv"):
        histories = None if time is None else lattice_histories(result.histories)
    with reading(folder / "fields.vtu"):
        field, hottest = on_simplices(result.fields, has_interfaces=bool(summary.get("interfaces")))
        if not 0 <= field.material.min() <= field.material.max() < len(materials):
            raise ValueError("its materials are not those of summary.json")
        slope = np.linalg.norm(gradient)
        along = result.fields.cell_data["heat_flux"][field.cell] @ (-gradient / slope) if slope else None
    return Solution(equation, problem, time, field, materials, hottest, convergence, histories, bands, along)
