"""Errors fall at the order of the method when the cells are halved."""

import numpy as np
import pytest

from cases import box, exact, gray, heated_slab, isothermal, mesh_file, slab
from harness import TIGHT
from meshing import DIMENSIONS, SOLIDS, jittered_mesh


def check_order(errors, order):
    observed = np.log2(abs(np.divide(errors[:-1], errors[1:])))
    print("errors", errors, "orders", observed)
    assert observed.min() > order - 0.25
    if order == 1:  # order 2 may do better on averages, but order 1 must really be the first-order method
        assert observed.max() < 1.25


@pytest.mark.parametrize("order", [1, 2])
def test_slab_flux(starbte, order):
    settings = {"angles": {"polar": 32}, "solver": {"order": order}}
    fluxes = [
        starbte.solve(slab(box(n), gray(0.1), **settings), *TIGHT).heat_flow("xmax") for n in (20, 40, 80)
    ]
    check_order(np.array(fluxes) / exact("slab", "gray;Kn=0.1", "k_eff") - 1, order)


# With one direction in each octant, a slab has two streams at this cosine, and closed forms.
TWO_STREAMS, COSINE = {"angles": {"polar": 1, "azimuthal": 1}}, np.sqrt(3 / 8)


@pytest.mark.parametrize("shape", SOLIDS)
def test_two_stream_flux_on_prisms_and_pyramids(starbte, shape):
    """The field is linear, so order 2 is exact."""
    knudsen = 0.5

    def error(n, order):
        mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, n)))
        result = starbte.solve(slab(mesh, gray(knudsen), solver={"order": order}, **TWO_STREAMS), *TIGHT)
        return result.heat_flow("xmax") * (2 + 1 / (knudsen * COSINE)) / COSINE - 1

    assert abs(error(3, order=2)) < 1e-9
    check_order([error(4, order=1), error(8, order=1)], 1)


@pytest.mark.slow
@pytest.mark.parametrize("shape", SOLIDS)
def test_two_stream_parabola_on_prisms_and_pyramids(starbte, shape):
    knudsen, errors = 0.5, []
    for n in (4, 8):
        mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, n)))
        result = starbte.solve(heated_slab(mesh, gray(knudsen), **TWO_STREAMS))
        x, path = result.points[:, 0], knudsen * COSINE
        expected = knudsen * (path + x * (1 - x)) / (2 * path**2)
        errors.append(np.sqrt(np.mean((result.arrays("PointData")["temperature"] - expected) ** 2)))
    check_order(errors, 2)


@pytest.mark.parametrize("order", [1, 2])
def test_heated_slab_temperature(starbte, order):
    settings = {"angles": {"polar": 32}, "solver": {"order": order}, "probes": {"centre": [0.5]}}
    cases = [heated_slab(box(n), gray(0.1), 0.1 / 3, **settings) for n in (40, 80, 160)]
    peaks = [starbte.solve(case, *TIGHT).probes["centre"] for case in cases]
    check_order(
        np.array(peaks) / exact("source", "gray;Kn=0.1;x/H=0.5", "T_lattice*k_bulk/(Q*H^2)") - 1, order
    )


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, 2])
def test_square_heat_flow(starbte, order):
    """The angles must be fine enough for their own error to stay below that of the finest mesh."""
    case = {
        "materials": {"solid": gray(1)},
        "boundaries": {"ymin": isothermal(1)},
        "default_boundary": isothermal(0),
        "angles": {"polar": 16, "azimuthal": 96},
        "solver": {"order": order},
    }
    sizes = (8, 16, 32) if order == 1 else (2, 4, 8)
    flows = [starbte.solve(case | {"mesh": box(n, n, simplices=True)}).heat_flow("ymin") for n in sizes]
    check_order(-4 * np.array(flows) / exact("square", "gray;Kn=1", "Q_hot/(C*v*H/4)") - 1, order)


@pytest.mark.slow
@pytest.mark.parametrize(
    "shape", ["triangle", "quadrilateral", "mixed", "tetrahedron", "hexahedron", *SOLIDS]
)
def test_fourier_limit_on_irregular_cells(starbte, shape):
    """With free paths far below the cell size, a product of sines as the source gives that temperature."""
    dimension, knudsen = DIMENSIONS.get(shape, 3), 1e-5
    sines = "*".join(f"sin(pi*{axis})" for axis in "xyz"[:dimension])
    errors = []
    for n in (8, 16, 32) if dimension == 2 else (5, 10) if shape in SOLIDS else (6, 12):
        result = starbte.solve(
            {
                "mesh": mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, n))),
                "materials": {"solid": gray(knudsen)},
                "default_boundary": isothermal(0),
                "sources": [{"power_density": f"{dimension * np.pi**2 * knudsen / 3} * {sines}"}],
                "angles": {"polar": 2, "azimuthal": 1 if shape in SOLIDS else 2},
            }
        )
        assert result["energy_imbalance"] < 1e-6
        expected = np.sin(np.pi * result.points[:, :dimension]).prod(axis=1)
        errors.append(np.sqrt(np.mean((result.arrays("PointData")["temperature"] - expected) ** 2)))
    check_order(errors, 2)
