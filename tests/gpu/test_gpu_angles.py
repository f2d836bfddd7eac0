"""Gradients, sloped mirrors and automatic angles give the same answer on a GPU."""

import pytest
from test_gpu import solve_on_both

from cases import (
    DIFFUSE,
    PUBLISHED,
    box,
    gray,
    heated_slab,
    isothermal,
    mesh_file,
    silicon,
    slab,
    switched_on,
)
from devices import film, patterned_mesh, section
from harness import TIGHT, assert_agree, mpirun

pytestmark = pytest.mark.usefixtures("gpu")
FEW = {"angles": {"polar": 3, "azimuthal": 2}}
ENDS = {"boundaries": {"xmin": isothermal(1), "xmax": isothermal(0)}}
HEATED = heated_slab(box(5, 4, size=1e-8), silicon(4), 1e18, sides=DIFFUSE | {"specularity": 0.5})


@pytest.mark.parametrize("bands", [1, 5])
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(
    "mesh", [box(9, size=1e-7), box(5, 4, size=1e-7), box(5, 4, size=1e-7, simplices=True)]
)
def test_a_gradient(starbte, mesh, order, bands):
    solve_on_both(starbte, section(mesh, silicon(bands), 0.5, solver={"order": order}) | ENDS | FEW, cpus=0)


def test_a_gradient_by_the_published_solve(starbte):
    case = section(box(4, 3), gray(1), 0.5, gradient=[0, 0, 1]) | ENDS | FEW | PUBLISHED
    solve_on_both(starbte, case, cpus=0, share=1e-9)


@pytest.mark.parametrize("options", [(), ("--tile", "2x3")], ids=["auto", "tiles"])
@pytest.mark.parametrize("shape", ["triangle", "tetrahedron"])
def test_sloped_mirrors(starbte, shape, options):
    mesh = mesh_file(patterned_mesh(starbte, shape, 3, shear=0.4), 1e-7)
    case = slab(mesh, silicon(5), boundaries={"ymin": isothermal(1), "ymax": isothermal(0)}) | FEW
    if shape == "triangle":
        case["boundaries"]["ymax"] = {"type": "specular"}
        case["sources"] = [{"power_density": 1e16}]
    solve_on_both(starbte, case, *options, cpus=2 if options else 0, share=1e-9)


@pytest.mark.parametrize(("cpus", "ranks"), [(0, 1), (2, 1), (0, 2)])
@pytest.mark.parametrize(
    "case",
    [HEATED, switched_on(HEATED, 1e-11, start=0), film(silicon(4), 1e-8, cells=(2, 6), period=1)],
    ids=["steady", "transient", "periodic"],
)
def test_automatic_angles(starbte, case, cpus, ranks):
    launcher = mpirun(ranks) if ranks > 1 else ()
    on_gpu = starbte.solve(case, *TIGHT, "--exchange", "mpi", cpus=cpus, gpus=1, launcher=launcher)
    on_cpu = starbte.solve(case, *TIGHT)
    assert on_gpu["run"]["tasks"]["correction"]["cuda"] > 0
    assert on_gpu["angles"]["polar"] * on_gpu["angles"]["azimuthal"] > 16
    assert on_gpu["errors"]["angles"] == pytest.approx(on_cpu["errors"]["angles"], abs=0.005)
    assert_agree(on_gpu, starbte.solve(case | {"angles": on_gpu["angles"]}, *TIGHT))
