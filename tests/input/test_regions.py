"""Sources and materials by region, and formulas."""

import numpy as np
import pytest

from cases import DIFFUSE, box, gray, heated_slab, mesh_file, slab
from harness import TIGHT, assert_agree


@pytest.fixture
def halves(gmsh):
    """The groups overlap: "domain" (20) is all of it, and "right half" (21) has x > 0.5."""
    return mesh_file(gmsh("square", h=0.15, quads=2))


def test_source_in_a_region_equals_its_formula(starbte, halves):
    by_name, by_number, by_formula = (
        starbte.solve(slab(halves, gray(0.3), hot=0, sources=[source]), *TIGHT)
        for source in (
            {"region": "right half", "power_density": 4},
            {"region": 21, "power_density": 4},
            {"power_density": "x > 0.5 ? 4 : 0"},
        )
    )
    assert by_name["source_power"] == pytest.approx(2, rel=1e-13)
    assert by_name.heat_flow("xmax") > by_name.heat_flow("xmin")
    assert_agree(by_number, by_name, share=1e-12)
    assert_agree(by_formula, by_name, share=1e-12)


def test_overlapping_sources_add_up(starbte, halves):
    sources = [{"region": "domain", "power_density": 1}, {"region": "right half", "power_density": -0.5}]
    result = starbte.solve(slab(halves, gray(0.3), hot=0, sides=DIFFUSE, sources=sources))
    assert result["source_power"] == pytest.approx(0.75, rel=1e-13)
    assert result.heat_flow("xmin") + result.heat_flow("xmax") == pytest.approx(0.75, rel=2e-8)


def test_cells_show_their_smallest_region_and_count_once(starbte, halves):
    result = starbte.solve(heated_slab(halves, gray(1) | {"regions": ["domain", "right half"]}))
    assert result["source_power"] == pytest.approx(1, rel=1e-13)
    np.testing.assert_array_equal(result.cells["region"], np.where(result.centres[:, 0] > 0.5, 21, 20))


def test_every_cell_needs_a_material(starbte, halves):
    assert "no material lists region 'domain'" in starbte.reject(
        slab(halves, gray(1) | {"regions": ["right half"]})
    )


@pytest.mark.parametrize(
    ("formula", "integral"),
    [("x*y*z", 4.5), ("sin(pi*x)", 12 / np.pi), ("exp(-y) + 2^2", 3 * (1 - np.exp(-2)) + 24), ("1 + t", 6)],
)
def test_formula_is_integrated_over_the_body(starbte, formula, integral):
    case = heated_slab(box(6, 6, 1, size=[1, 2, 3]), gray(1), formula, sides=DIFFUSE)
    result = starbte.solve(case | {"angles": {"polar": 1, "azimuthal": 1}})
    assert result["source_power"] == pytest.approx(integral, rel=1e-4)
    assert result["energy_imbalance"] < 1e-6
