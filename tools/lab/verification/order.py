"""How errors fall as the cells are halved."""

from collections.abc import Mapping

import numpy as np

from cases import box, gray, isothermal, mesh_file, slab
from harness import TIGHT, Starbte
from lab.verification.gray import exact_flux
from lab.verification.report import Check, Refinement, Series
from meshing import DIMENSIONS, jittered_mesh

HEADINGS = ["Refinement", "n", "2 n", "4 n", "Order", "Least order"]
HALVINGS = np.array([1, 2, 4])
SHORTFALL = 0.25  # by which an order may miss the scheme's


def refinement(label: str, order: int, sizes: np.ndarray, errors: list[float]) -> Series:
    """The curve has exactly the scheme's order."""
    return Series(label, (sizes, errors[-1] * (sizes[-1] / sizes) ** order), (sizes, np.array(errors)))


def look(series: list[Series], title: str, quantity: str) -> Mapping[str, object]:
    sizes = np.unique([each.points[0] for each in series])
    scales = {"xscale": "log", "yscale": "log", "xticks": sizes, "xticklabels": sizes}
    return {"title": title, "xlabel": "Cells along an edge", "ylabel": quantity, **scales}


def slab_flux(starbte: Starbte) -> Check:
    knudsen, sizes = 0.1, 20 * HALVINGS
    rows, series = [], []
    for order in (1, 2):
        settings = {"angles": {"polar": 32}, "solver": {"order": order}}
        results = [starbte.solve(slab(box(n), gray(knudsen), **settings), *TIGHT) for n in sizes.tolist()]
        errors = [abs(result.heat_flow("xmax") / exact_flux(knudsen) - 1) for result in results]
        rows.append(
            Refinement(f"Slab, `order: {order}`, n = {sizes[0]}", np.array(errors), order - SHORTFALL)
        )
        series.append(refinement(f"order: {order}", order, sizes, errors))
    return Check(rows, series, look(series, f"Slab at Kn {knudsen}", "Error of the heat flux"))


def fourier_error(starbte: Starbte, shape: str, n: int) -> float:
    """With free paths far below the cell size, a product of sines as the source gives that temperature."""
    dimension, knudsen = DIMENSIONS[shape], 1e-5
    sines = "*".join(f"sin(pi*{axis})" for axis in "xyz"[:dimension])
    result = starbte.solve(
        {
            "mesh": mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, n))),
            "materials": {"solid": gray(knudsen)},
            "default_boundary": isothermal(0),
            "sources": [{"power_density": f"{dimension * np.pi**2 * knudsen / 3} * {sines}"}],
            "angles": {"polar": 2, "azimuthal": 2},
        }
    )
    expected = np.sin(np.pi * result.points[:, :dimension]).prod(axis=1)
    return float(np.sqrt(np.mean((result.fields.point_data["temperature"] - expected) ** 2)))


def fourier_limit(starbte: Starbte) -> Check:
    meshes = {
        "Triangles": ("triangle", 8),
        "Quadrilaterals": ("quadrilateral", 8),
        "Tetrahedra": ("tetrahedron", 4),
        "Hexahedra": ("hexahedron", 4),
    }
    rows, series = [], []
    for name, (shape, coarsest) in meshes.items():
        sizes = coarsest * HALVINGS
        errors = [fourier_error(starbte, shape, n) for n in sizes.tolist()]
        rows.append(Refinement(f"{name}, n = {coarsest}", np.array(errors), 2 - SHORTFALL))
        series.append(refinement(name, 2, sizes, errors))
    return Check(rows, series, look(series, "Fourier limit, on irregular cells", "Error of the temperature"))


CHECKS = [slab_flux, fourier_limit]
