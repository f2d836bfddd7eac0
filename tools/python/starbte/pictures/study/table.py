"""Reads study.csv, and from the runs' summaries what the table does not say."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from starbte.errors import BadInput
from starbte.pictures.solution import equation_of
from starbte.results import read
from starbte.results.files import read_rows, reading

FAMILIES = ("probes", "boundaries", "regions", "interfaces")
RESULT = "result."  # starts the heading of a quantity whose path is also a varied key


@dataclass(frozen=True)
class Setting:
    """What the labels need. It is empty if the runs' folders are gone."""

    dimension: int | None = None
    equation: str = "Boltzmann"
    places: tuple[tuple[str, str], ...] = ()  # the start of a key, such as sources.0, and where that lies
    contacts: tuple[str, ...] = ()  # the materials at each interface of the results


@dataclass(frozen=True)
class Study:
    varied: dict[str, list[str]]  # the values as typed
    quantities: dict[str, dict[str, np.ndarray]]  # by path and equation; NaN where a run has none
    setting: Setting

    def values(self, path: str) -> np.ndarray:
        """[equation, run]"""
        return np.array(list(self.quantities[path].values()))

    def heading(self, path: str) -> str:
        return RESULT + path if path in self.varied else path


def split_path(path: str) -> tuple[str, str]:
    """The kind of a quantity, such as regions.*.power, and the name in it, which may have dots."""
    family, _, rest = path.partition(".")
    if family not in FAMILIES:
        return path, ""
    n_words = 2 if family == "regions" and not rest.endswith(".power") else 1
    name, *figure = rest.rsplit(".", n_words)
    return ".".join([family, "*", *figure]), name


def as_numbers(values: list[str]) -> np.ndarray | None:
    """Numbers; or of lists of numbers, the first item that changes. None unless they are all distinct."""
    try:
        table = np.array([[float(item) for item in value.strip("[ ]").split(",")] for value in values])
    except ValueError:
        return None
    numbers = table[:, (table != table[0]).any(axis=0).argmax()]
    return numbers if np.isfinite(numbers).all() and len(set(numbers)) == len(numbers) else None


def setting_of(summary: dict[str, Any]) -> Setting:
    case = summary["case"]
    listed, sources = (enumerate(case.get(key) or []) for key in ("interfaces", "sources"))
    places = [(f"interfaces.{n}", "between " + " and ".join(item["between"])) for n, item in listed]
    places += [(f"sources.{n}", f"in {item['region']}") for n, item in sources if "region" in item]
    return Setting(
        summary["size"]["dimension"],
        equation_of(summary),
        tuple(places),
        tuple(" to ".join(item["between"]) for item in summary.get("interfaces", [])),
    )


def passes_no_heat(summary: dict[str, Any], kind: str, name: str) -> bool:
    """Then the flow in the table is only rounding, which nothing there shows if all flows are."""
    case, temperature = summary["case"], summary["temperature"]
    if "gradient" in case and temperature["max"] - temperature["min"] <= 1e-7 * abs(temperature["max"]):
        return True
    wall = (case.get("boundaries") or {}).get(name) or case.get("default_boundary") or {}
    is_partner = any(name in other.values() for other in (case.get("boundaries") or {}).values())
    return kind.startswith("boundaries") and not is_partner and wall.get("type") in ("diffuse", "specular")


def clear_rounding(study: Study, run: int, summary: dict[str, Any]) -> None:
    for path, curves in study.quantities.items():
        kind, name = split_path(path)
        if kind.endswith(("heat_flow", "heat_share")) and passes_no_heat(summary, kind, name):
            for values in curves.values():
                values[run] = 0


def read_setting(folder: Path) -> Setting:
    with suppress(BadInput), reading(folder / "summary.json"):
        return setting_of(read(folder).summary)
    return Setting()


def read_study(folder: Path) -> Study:
    setting = read_setting(folder / "1")
    with reading(folder / "study.csv") as path:
        headings, rows = read_rows(path)
        for needed in ("converged", "temperature.max"):
            if needed not in headings[1:]:
                raise KeyError(needed)
        if not rows:
            raise ValueError("it has no runs")
        n_varied = headings.index("converged", 1)
        columns = [(heading, [row[index] for row in rows]) for index, heading in enumerate(headings)]
        quantities: dict[str, dict[str, np.ndarray]] = {}
        for heading, cells in columns[n_varied:]:
            values = np.array([cell or "nan" for cell in cells], float)
            if np.isfinite(values).any():
                equation = "Fourier" if heading.startswith("fourier.") else setting.equation
                by_equation = quantities.setdefault(heading.removeprefix("fourier.").removeprefix(RESULT), {})
                by_equation[equation] = np.where(np.isfinite(values), values, np.nan)
        if "temperature.max" not in quantities:
            raise ValueError("no run has a temperature")
    study = Study(dict(columns[:n_varied]), quantities, setting)
    for run in range(len(rows)):
        with suppress(BadInput), reading(folder / str(run + 1)) as path:
            clear_rounding(study, run, read(path).summary)
    return study
