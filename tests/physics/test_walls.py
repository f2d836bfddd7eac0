"""Flux, diffuse, specular and partly specular walls."""

import numpy as np
import pytest

from cases import DIFFUSE, SPECULAR, box, exact, exact_profile, gray, isothermal, mesh_file, silicon, slab
from harness import TIGHT, assert_agree


def test_flux_wall_acts_as_the_black_wall_that_passes_its_heat(starbte):
    flux = exact("slab", "gray;Kn=1", "k_eff")
    expected = {str(x): t for x, t in exact_profile("slab", "gray;Kn=1").items()}
    case = slab(box(200), gray(1), angles={"polar": 32}, probes={x: [float(x)] for x in expected})
    case["boundaries"]["xmin"] = {"type": "flux", "heat_flux": flux}
    result = starbte.solve(case)
    assert [result.heat_flow("xmin"), result.heat_flow("xmax")] == pytest.approx([-flux, flux])
    assert result.probes == pytest.approx(expected, abs=5e-4)


def test_flux_formula_is_integrated_over_the_wall(starbte):
    case = slab(box(6, 6, size=1e-6), silicon(4), sides=DIFFUSE)
    case["boundaries"]["xmin"] = {"type": "flux", "heat_flux": "3e8 * (y / 1e-6)^2"}
    result = starbte.solve(case)
    assert [result.heat_flow("xmin"), result.heat_flow("xmax")] == pytest.approx([-100, 100])


def test_linear_wall_temperatures_give_fouriers_field(starbte):
    case = {
        "mesh": box(6, 6, simplices=True),
        "materials": {"solid": gray(1e-5)},
        "default_boundary": isothermal("300 + x - 2*y"),
    }
    result = starbte.solve(case)
    np.testing.assert_allclose(
        result.cells["temperature"], 300 + result.centres @ [1, -2, 0], rtol=0, atol=1e-4
    )


@pytest.mark.parametrize("specularity", [0, 0.5, 0.9])
def test_long_strip_has_the_fuchs_sondheimer_conductivity(starbte, specularity):
    """Far from its ends, a strip conducts as an infinite film does."""
    case = slab(
        box(30, 8, size=[300, 1]),
        gray(1),
        sides=DIFFUSE | {"specularity": specularity},
        angles={"polar": 6, "azimuthal": 8},
        probes={"before": [130, 0.5], "after": [170, 0.5]},
    )
    result = starbte.solve(case)
    gradient = (result.probes["before"] - result.probes["after"]) / 40
    assert result.heat_flow("xmax") / gradient == pytest.approx(
        exact("film", f"gray;Kn=1;p={specularity}", "k_eff"), rel=0.002
    )


def test_full_specularity_is_a_specular_wall(starbte):
    mirror, polished = (
        starbte.solve(slab(box(5, 4, size=1e-7), silicon(3), sides=sides), *TIGHT)
        for sides in (SPECULAR, DIFFUSE | {"specularity": 1})
    )
    assert_agree(polished, mirror, share=1e-12)


@pytest.mark.parametrize("slope", [0.3, np.pi / 4, 2.0])
def test_slanted_mirrors_conserve_energy(starbte, gmsh, slope):
    """No direction is the exact image of another here, so the flux is only as good as the angles."""
    mesh = mesh_file(gmsh("square", h=0.2, slope=slope))
    result = starbte.solve(slab(mesh, gray(1), angles={"azimuthal": 8}), *TIGHT)
    flow = result.heat_flow("xmax")
    assert flow == pytest.approx(exact("slab", "gray;Kn=1", "k_eff"), rel=0.01)
    assert [result.heat_flow(side) / flow for side in ("xmin", "ymin", "ymax")] == pytest.approx(
        [-1, 0, 0], abs=1e-10
    )


@pytest.mark.parametrize("sides", [DIFFUSE, SPECULAR], ids=["diffuse", "specular"])
def test_slanted_walls_keep_equilibrium(starbte, gmsh, sides):
    result = starbte.solve(slab(mesh_file(gmsh("square", h=0.2, slope=0.3)), gray(1), 350, 350, sides))
    np.testing.assert_allclose(result.cells["temperature"], 350, rtol=1e-12)
    np.testing.assert_allclose(result.cells["heat_flux"], 0, atol=1e-14)
