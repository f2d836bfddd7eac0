"""The conductivity of the built-in silicon, across and along films."""

import numpy as np

from cases import box, silicon, slab
from devices import section
from harness import Result, Starbte
from lab.verification.report import Check, Errors, Series
from reference import exact

THICKNESSES, DRAWN = np.geomspace(1e-8, 1e-4, 5), np.geomspace(1e-8, 1e-4, 41)
NAMES = ["10 nm", "100 nm", "1 um", "10 um", "100 um"]
HEADINGS = ["Built-in silicon", *NAMES, "Limit"]
SILICON = silicon(16)
LOOK = {
    "xlabel": "Thickness",
    "xscale": "log",
    "xticks": THICKNESSES,
    "xticklabels": [name.replace("u", "µ") for name in NAMES],
    "ylabel": "Conductivity (W/m/K)",
}


def exact_problem(result: Result, thickness: float) -> exact.Problem:
    """A steady state depends only on each band's free path and conductivity, so any velocity serves."""
    bands = result["bands"]["solid"]
    paths = np.array(bands["mean_free_path"])
    conductivities = result["conductivity"]["bulk"]["solid"] * np.array(bands["bulk_share"])
    return exact.Problem(np.ones_like(paths), paths, 3 * conductivities / paths, thickness)


def exact_across(result: Result, thicknesses: np.ndarray) -> np.ndarray:
    return thicknesses * [exact.slab_flux(exact_problem(result, size), fine=True) for size in thicknesses]


def exact_along(result: Result, thicknesses: np.ndarray) -> np.ndarray:
    wanted = f"p={result['case']['default_boundary']['specularity']:g}", "k_eff"
    rows = (row for size in thicknesses for row in exact.film(exact_problem(result, size), fine=True))
    return np.array([row[2] for row in rows if row[:2] == wanted])


def conductivities(row: Errors, results: list[Result], expected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The points of a series. Their errors go into the row."""
    found = np.array([result["conductivity"]["effective"] for result in results])
    for result, error in zip(results, found / expected - 1, strict=True):
        row.add(error, result["sweeps"])
    return THICKNESSES, found


def across_a_film(starbte: Starbte) -> Check:
    row = Errors("Across a film", 2e-3)
    results = [starbte.solve(slab(box(100, size=size), SILICON)) for size in THICKNESSES.tolist()]
    points = conductivities(row, results, exact_across(results[0], THICKNESSES))
    series = Series("Between black walls", (DRAWN, exact_across(results[0], DRAWN)), points)
    return Check([row], [series], LOOK | {"title": "Across a silicon film"})


def along_a_film(starbte: Starbte) -> Check:
    rows, series = [], []
    for specularity in (0, 0.5, 0.9):
        results = [
            starbte.solve(section(box(50, size=size), SILICON, specularity)) for size in THICKNESSES.tolist()
        ]
        rows.append(Errors(f"Along it, specularity {specularity}", 5e-3))
        points = conductivities(rows[-1], results, exact_along(results[0], THICKNESSES))
        series.append(Series(f"Specularity {specularity}", (DRAWN, exact_along(results[0], DRAWN)), points))
    return Check(rows, series, LOOK | {"title": "Along a silicon film"})


CHECKS = [across_a_film, along_a_film]
