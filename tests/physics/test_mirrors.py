"""A mirror at any slope keeps the momentum along it, so smooth films and wires conduct as the bulk does."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cases import FIXED_ANGLES, SPECULAR, gray, mesh_file, silicon, slab
from devices import periodic, periods, section
from harness import TIGHT
from meshing import DIMENSIONS, jittered_mesh


def turned_box(starbte, shape, degrees, digits=17):
    """A cube of 100 nm. In 3D it turns about a skew axis."""
    axis = np.array([0, 0, 1] if DIMENSIONS[shape] == 2 else [1, 2, 2]) / (1 if DIMENSIONS[shape] == 2 else 3)
    rotation = Rotation.from_rotvec(np.radians(degrees) * axis)

    def warp(points):
        grid = np.pad(np.round(2 * points) / 2, ((0, 0), (0, 3 - points.shape[1])))
        return rotation.apply(grid).round(digits)[:, : points.shape[1]]

    return mesh_file(starbte.write("box.msh", jittered_mesh(shape, 2, warp=warp)), 1e-7)


def smooth_film(starbte, shape, degrees, digits=17):
    walls = periods(DIMENSIONS[shape] - 1)
    case = {"mesh": turned_box(starbte, shape, degrees, digits), "materials": {"solid": silicon(8)}}
    return starbte.solve(case | {"boundaries": walls, "default_boundary": SPECULAR})


def assert_bulk(result):
    conductivity = result["conductivity"]
    assert conductivity["solid"] == pytest.approx(conductivity["bulk"]["solid"], rel=1e-5)
    assert result["energy_imbalance"] < 1e-6


@pytest.mark.parametrize("shape", ["triangle", pytest.param("hexahedron", marks=pytest.mark.slow)])
def test_a_tilted_film_is_as_an_aligned_one(starbte, shape):
    aligned, *tilted = (smooth_film(starbte, shape, degrees) for degrees in (0, 1, 10, 30, 45))
    print("sweeps", [result["sweeps"] for result in (aligned, *tilted)])
    for result in tilted:
        assert_bulk(result)
        assert result["sweeps"] <= 1.5 * aligned["sweeps"]


def test_so_is_one_from_a_file_with_few_digits(starbte):
    aligned, rounded = (smooth_film(starbte, "triangle", degrees, digits=7) for degrees in (0, 10))
    assert_bulk(rounded)
    assert rounded["sweeps"] <= 1.5 * aligned["sweeps"]


@pytest.mark.parametrize("shape", ["quadrilateral", "tetrahedron"])
def test_a_slab_between_mirrors_may_be_turned(starbte, shape):
    def heat_flow(degrees):
        case = slab(turned_box(starbte, shape, degrees), silicon(3), angles={"polar": 3, "azimuthal": 3})
        return starbte.solve(case, *TIGHT).heat_flow("xmax")

    assert heat_flow(25) == pytest.approx(heat_flow(0), rel=1e-8)


@pytest.mark.parametrize("sides", [3, 24])
def test_a_smooth_wire_of_any_section(starbte, gmsh, sides):
    flat = section(mesh_file(gmsh("rod", sides=sides, h=0.6), 1e-8), silicon(4), 1)
    solid = flat | {
        "mesh": mesh_file(gmsh("rod", sides=sides, h=0.6, length=2), 1e-8),
        "boundaries": {"zmin": periodic("zmax", 1)},
        "gradient": [0, 0, 0],
    }
    for case in flat, solid | {"angles": {"polar": 2, "azimuthal": 2}}:
        result = starbte.solve(FIXED_ANGLES | case)
        assert_bulk(result)
        assert result["sweeps"] <= 60


def test_a_smooth_wedge_keeps_equilibrium_and_energy(starbte, gmsh):
    case = section(mesh_file(gmsh("rod", sides=3)), gray(1), 1, gradient=[0, 0, 0], **FIXED_ANGLES)
    heated = case | {"time": {"end": 1, "step": 0.5, "initial_temperature": "x > 0", "tolerance": "off"}}
    energy = starbte.solve(heated, *TIGHT)["time"]["energy"]
    assert energy["stored"] == pytest.approx(0, abs=1e-10)
