"""Heat flux through first-principles silicon, from the ballistic to the diffusive regime."""

import pytest

from cases import FIXED_ANGLES, box, exact, exact_profile, heated_slab, mesh_file, slab

slow = pytest.mark.slow
across_sizes = pytest.mark.parametrize("size", [1e-8, 1e-7, 1e-6, 1e-5, 1e-4])


def check_slab(starbte, mesh, material, size, tolerance, most_sweeps=50):
    result = starbte.solve(slab(mesh, material, hot=301, cold=300) | FIXED_ANGLES)
    conductivity = exact("slab", f"Si_15;H={size:g}", "k_eff")
    flux = result.heat_flow("xmax") / result["boundaries"]["xmax"]["area"]
    assert flux == pytest.approx(conductivity / size, rel=tolerance)
    assert result["conductivity"]["effective"] == pytest.approx(conductivity, rel=tolerance)
    assert result["energy_imbalance"] < 1e-6
    assert result["sweeps"] <= most_sweeps
    return result


@across_sizes
def test_segments(starbte, si_15, size):
    check_slab(starbte, box(100, size=size), si_15, size, 0.002)


@slow
@across_sizes
@pytest.mark.parametrize("quads", [0, 1, 2], ids=["triangles", "quadrilaterals", "mixed"])
def test_unstructured_square(starbte, gmsh, si_15, quads, size):
    result = check_slab(starbte, mesh_file(gmsh("square", h=0.028, quads=quads), size), si_15, size, 0.002)
    assert 1400 < result["size"]["cells"] < 3300


@slow
@pytest.mark.parametrize("size", [1e-8, 1e-4])
@pytest.mark.parametrize("simplices", [True, False], ids=["tetrahedra", "hexahedra"])
def test_box(starbte, si_15, simplices, size):
    check_slab(starbte, box(16, 1, 1, size=size, simplices=simplices), si_15, size, 0.005)


@slow
@across_sizes
@pytest.mark.parametrize(("hexes", "h"), [(0, 0.34), (1, 0.6)], ids=["tetrahedra", "hexahedra"])
def test_unstructured_cube(starbte, gmsh, si_15, hexes, h, size):
    """Long free paths circle between the four mirrors."""
    mesh = mesh_file(gmsh("cube", h=h, hexes=hexes), size)
    check_slab(
        starbte,
        mesh,
        si_15,
        size,
        0.005,
        most_sweeps=40 if size == 1e-4 else 55,
    )


@across_sizes
def test_heated_slab(starbte, si_15, size):
    """False diffusion hides in a driven slab's profile, but not in this one."""
    expected = exact_profile("source", f"Si_15;H={size:g}", "T_lattice*k_bulk/(Q*H^2)")
    del expected[0]  # the wall's own value needs cells below the shortest free path, 0.2 nm
    probes = {str(x): [x * size] for x in expected}
    result = starbte.solve(
        heated_slab(box(200, size=size), si_15, size**-2, probes=probes, angles={"polar": 16})
    )
    bulk = result["conductivity"]["bulk"]["solid"]
    assert bulk == pytest.approx(151.80, abs=0.005)
    assert {float(x): t * bulk for x, t in result.probes.items()} == pytest.approx(expected, rel=0.002)
