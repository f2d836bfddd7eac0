"""Prisms and pyramids, alone and among other shapes, and elements of higher order."""

import itertools
import subprocess

import meshio
import numpy as np
import pytest

from cases import (
    DIFFUSE,
    PUBLISHED,
    every_feature,
    exact,
    gray,
    isothermal,
    mesh_file,
    silicon,
    slab,
    switched_on,
)
from harness import TIGHT, assert_agree
from meshing import DIMENSIONS, SOLIDS, jittered_mesh, strayed_bricks

each_solid = pytest.mark.parametrize("shape", SOLIDS)


def cube(starbte, shape, n, scale=1, **options):
    return mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, n, **options)), scale)


@pytest.mark.slow
@each_solid
def test_slab_flux(starbte, shape):
    result = starbte.solve(slab(cube(starbte, shape, 4), gray(1)))
    assert result.heat_flow("xmax") == pytest.approx(exact("slab", "gray;Kn=1", "k_eff"), rel=1e-3)
    assert result["energy_imbalance"] < 1e-8


@each_solid
@pytest.mark.parametrize("order", [1, 2])
def test_either_orientation_conserves_energy(starbte, shape, order):
    def solve(mirrored):
        mesh = cube(starbte, shape, 2, 1e-6, mirrored=mirrored)
        return starbte.solve(every_feature(mesh, 3, silicon(2), order), *TIGHT)

    result = solve(mirrored=True)
    assert result["source_power"] == pytest.approx(1.5e-4, rel=1e-12)
    assert result["energy_imbalance"] < 1e-9
    assert_agree(result, solve(mirrored=False), share=1e-11)


@each_solid
def test_linear_field_in_cells_vertices_and_probes(starbte, shape):
    """In the Fourier limit the field is linear, which every shape of cell holds exactly."""
    knudsen, gradient = 1e-5, np.array([1, -2, 0.5])
    mesh = cube(starbte, shape, 3)
    vertices = meshio.read(starbte.folder / mesh["file"], "gmsh").points  # the last are apexes
    places = np.vstack([np.random.default_rng(2).random((40, 3)), vertices[-3:], [1, 0.45, 0.8], [0, 0, 0]])
    result = starbte.solve(
        {
            "mesh": mesh,
            "materials": {"solid": gray(knudsen)},
            "default_boundary": isothermal("x - 2*y + z/2"),
            "angles": {"polar": 2, "azimuthal": 4},
            "probes": dict(enumerate(places.tolist())),
        }
    )
    np.testing.assert_allclose(list(result.probes.values()), places @ gradient, atol=2e-4)
    np.testing.assert_allclose(result.arrays("PointData")["temperature"], result.points @ gradient, atol=2e-4)
    assert abs(result.cells["heat_flux"] / (knudsen / 3) + gradient).max() < 2e-3


def test_bicgstab_agrees_with_the_sweep(starbte):
    case = slab(cube(starbte, "hybrid", 2), gray(2), sides=DIFFUSE, angles={"polar": 2, "azimuthal": 2})
    assert_agree(
        starbte.solve(case | PUBLISHED, *TIGHT),
        starbte.solve(case | {"solver": {"order": 1}}, *TIGHT),
        share=5e-10,
    )


@pytest.mark.parametrize("mirrored", [False, True])
def test_written_cells_are_right_side_out(starbte, mirrored):
    """In VTK 9.7, as in Gmsh, three edges from a cell's first vertex are right-handed."""
    mesh = cube(starbte, "hybrid", 2, mirrored=mirrored)
    result = starbte.solve(slab(mesh, gray(1), sides=DIFFUSE, angles={"polar": 1}))
    given = meshio.read(starbte.folder / mesh["file"], "gmsh").cells_dict
    written = meshio.read(result.folder / "fields.vtu")
    assert written.cells_dict.keys() == {"tetra", "pyramid", "wedge", "hexahedron"}
    for name, cells in written.cells_dict.items():
        np.testing.assert_array_equal(np.sort(cells), np.sort(given[name]))
    edges = {10: [1, 2, 3], 12: [1, 3, 4], 13: [1, 2, 3], 14: [1, 3, 4]}  # meshio reorders as it reads
    cells = result.arrays("Cells")
    for kind, corners in zip(
        cells["types"], np.split(cells["connectivity"], cells["offsets"][:-1]), strict=True
    ):
        assert np.linalg.det(result.points[corners[edges[kind]]] - result.points[corners[0]]) > 0, kind


@pytest.mark.slow
def test_all_shapes_from_gmsh(starbte, gmsh):
    result = starbte.solve(slab(mesh_file(gmsh("layers", h=0.25)), gray(1)))
    assert set(result.arrays("Cells")["types"]) == {10, 12, 13, 14}
    assert result.heat_flow("xmax") == pytest.approx(exact("slab", "gray;Kn=1", "k_eff"), rel=1e-3)


@pytest.mark.parametrize(
    ("encoding", "orders"),
    [(("-format", "msh22", "-bin"), [2]), (("-format", "msh41"), [2]), (("-format", "msh41"), [3, 4, 5])],
    ids=["2.2", "4.1", "4.1 beyond order 2"],
)
def test_higher_orders_are_read_by_their_corners(starbte, gmsh, encoding, orders):
    def solve(*options):
        mesh = mesh_file(gmsh("layers", *encoding, *options))
        return starbte.solve(slab(mesh, gray(1), sides=DIFFUSE, angles={"polar": 1, "azimuthal": 1}), *TIGHT)

    if orders != [2] and subprocess.getoutput("gmsh --version").startswith("4.13."):
        pytest.skip("this Gmsh fails on prisms of such orders")
    expected = solve()
    assert "order" not in expected.process.stderr
    for order, incomplete in itertools.product(orders, (0, 1)):
        result = solve("-order", str(order), "-string", f"Mesh.SecondOrderIncomplete = {incomplete};")
        temperatures = [
            np.sort(each.cells["temperature"]) for each in (result, expected)
        ]  # Gmsh sorts by type
        np.testing.assert_allclose(*temperatures, rtol=0, atol=1e-13)
        assert len(result.points) == len(expected.points)
        assert f"{result['size']['cells']} cells are of second or higher order" in result.process.stderr


def test_square_against_two_triangles_is_refused(starbte):
    nodes = "1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n5 0.5 0.5 1\n6 0.5 0.5 -1\n"
    elements = "1 7 0 1 2 3 4 5\n2 4 0 1 2 4 6\n3 4 0 2 3 4 6\n"
    sections = f"$Nodes\n6\n{nodes}$EndNodes\n$Elements\n3\n{elements}$EndElements\n"
    mesh = mesh_file(starbte.write("mesh.msh", f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n{sections}"))
    assert "mesh.msh:15: pyramid 1 has a quadrilateral face that meets" in starbte.reject(slab(mesh, gray(1)))


@pytest.mark.parametrize("in_time", [False, True])
@pytest.mark.parametrize("shape", ["quadrilateral", "hexahedron"])
def test_bricks_agree_with_general_cells(starbte, shape, in_time):
    """Bricks have a closed form, which cells that stray from them by 1e-7 cannot use."""

    def solve(n_strays):
        mesh = mesh_file(starbte.write("mesh.msh", strayed_bricks(shape, n_strays, 1e-7)), 1e-7)
        case = every_feature(mesh, DIMENSIONS[shape], silicon(3))
        return starbte.solve(switched_on(case, 1e-11, 1) if in_time else case, *TIGHT)

    general = solve(8)
    assert_agree(solve(0), general, share=1e-6)
    assert_agree(solve(1), general, share=1e-6)
