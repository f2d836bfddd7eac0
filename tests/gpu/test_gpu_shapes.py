"""Prisms and pyramids on a GPU agree with those on a CPU. Needs neither Gmsh nor meshio."""

import pytest
from agreement import assert_agree

from cases import DIFFUSE, PUBLISHED, every_feature, gray, mesh_file, silicon, slab
from harness import TIGHT
from meshing import DIMENSIONS, jittered_mesh, strayed_bricks

pytestmark = pytest.mark.usefixtures("gpu")


def compare(starbte, case, *options):
    result = starbte.solve(case, *TIGHT, *options, cpus=0, gpus=1)
    assert_agree(result, starbte.solve(case, *TIGHT))
    assert result["run"]["tasks"]["solve"]["cuda"] > 0


@pytest.mark.parametrize(
    ("shape", "order", "bands"),
    [("prism", 2, 3), ("pyramid", 2, 3), ("hybrid", 2, 16), ("hybrid", 2, 1), ("hybrid", 1, 3)],
)
def test_sweep(starbte, shape, order, bands):
    mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, 3)), 1e-6)
    compare(starbte, every_feature(mesh, 3, silicon(bands), order))


@pytest.mark.parametrize("shape", ["quadrilateral", "hexahedron"])
def test_bricks_among_other_cells(starbte, shape):
    mesh = mesh_file(starbte.write("mesh.msh", strayed_bricks(shape, 1, 0.1)), 1e-6)
    compare(starbte, every_feature(mesh, DIMENSIONS[shape], silicon(16)))


def test_bicgstab(starbte):
    mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh("hybrid", 2)))
    compare(starbte, slab(mesh, gray(2), sides=DIFFUSE, angles={"polar": 2, "azimuthal": 2}) | PUBLISHED)
