"""Gmsh files in each encoding, their groups, and cells of either orientation."""

import re

import numpy as np
import pytest

from cases import (
    DIFFUSE,
    box,
    every_feature,
    gray,
    isothermal,
    mesh_file,
    silicon,
    slab,
)
from harness import TIGHT, assert_agree
from meshing import DIMENSIONS, jittered_mesh

ENCODINGS = {
    "2.2-text": ("-format", "msh22"),
    "2.2-binary": ("-format", "msh22", "-bin"),
    "4.1-text": ("-format", "msh41"),
    "4.1-binary": ("-format", "msh41", "-bin"),
}


@pytest.mark.parametrize(
    ("name", "dimension", "constants"),
    [("square", 2, {"h": 0.2, "quads": 2}), ("cube", 3, {"h": 1})],
    ids=["square", "cube"],
)
def test_encodings_give_one_answer(starbte, gmsh, name, dimension, constants):
    """MSH 2.2 repeats the square's right half, once for each of its groups."""
    meshes = [mesh_file(gmsh(name, *options, **constants), 1e-6) for options in ENCODINGS.values()]
    first, *others = (starbte.solve(every_feature(mesh, dimension, silicon(2)), *TIGHT) for mesh in meshes)
    for other in others:
        assert_agree(other, first, share=1e-12)


@pytest.mark.parametrize("encoding", ["2.2-binary", "4.1-text"])
def test_physical_numbers_stand_for_names(starbte, gmsh, encoding):
    case = slab(mesh_file(gmsh("square", *ENCODINGS[encoding], h=0.2, quads=2)), gray(1))
    named = starbte.solve(case)
    numbered = starbte.solve(case | {"boundaries": {11: isothermal(1), 12: isothermal(0)}})
    assert numbered.heat_flow("12") == pytest.approx(named.heat_flow("xmax"), rel=1e-12)


@pytest.mark.parametrize("encoding", ["2.2-text", "4.1-binary"])
def test_entity_numbers_serve_without_groups(starbte, gmsh, encoding):
    named = starbte.solve(slab(mesh_file(gmsh("square", h=0.2)), gray(1)))
    mesh = mesh_file(gmsh("square", *ENCODINGS[encoding], h=0.2, groups=0))
    numbered = starbte.solve(slab(mesh, gray(1), boundaries={4: isothermal(1), 2: isothermal(0)}))
    assert numbered.heat_flow("2") == pytest.approx(named.heat_flow("xmax"), rel=1e-12)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_parameters_and_topology_are_passed_over(starbte, gmsh, encoding):
    def describe(*options):
        case = slab(mesh_file(gmsh("cube", *ENCODINGS[encoding], *options, h=0.5)), gray(1))
        return starbte("check", starbte.save(case)).stdout

    assert describe("-save_parametric", "-save_topology") == describe()


@pytest.mark.parametrize(
    ("name", "opening", "advice"),
    [
        ("a.msh", '(1 "meshio 5.3.5")\n(2 3)', "ANSYS's format, which meshio writes.*gmsh22"),
        ("a.msh", '(0 "Fluent")', "ANSYS Fluent mesh. Convert it"),
        ("a.msh", "$NOD\n1", "format 1. Open it in Gmsh"),
        ("a.vtk", "# vtk DataFile Version 2.0\n", "VTK file. Convert it"),
        ("a.INP", "*Heading\n", "Abaqus"),
        ("a.geo", "Point(1) = {0, 0, 0};", "Gmsh script. Mesh it"),
        ("a.mphbin", "\0\0\0\0\1", "binary files. Export the mesh"),
        ("a.unv", "    -1\n  2411\n", "UNV"),
        ("a.txt", "x y z\n", "neither a Gmsh mesh nor a COMSOL"),
    ],
)
def test_another_format_is_named(starbte, name, opening, advice):
    assert re.search(
        f"{name}:.*{advice}", starbte.reject(slab(mesh_file(starbte.write(name, opening)), gray(1)))
    )


@pytest.mark.parametrize("material", [silicon(2), gray(1)], ids=["silicon", "dimensionless"])
def test_a_mesh_over_a_millimetre_wide_needs_a_scale(starbte, material):
    def case(width, **scale):
        text = jittered_mesh("segment", 2, warp=lambda points: width * points)
        return starbte.save(slab({"file": starbte.write("mesh.msh", text)} | scale, material))

    assert "0 to 0.001 m" in starbte("check", case(1e-3)).stdout
    assert "0 to 0.002 m" in starbte("check", case(2e-3, scale=1)).stdout
    assert "0.002 units wide, so it needs a mesh.scale" in starbte("check", case(2e-3), status=2).stderr


def test_overlapping_boundaries(starbte):
    """The face at x = 0 is also in the group "ends", with that at x = 1."""
    text = jittered_mesh("segment", 4).replace('3\n0 1 "xmin"', '4\n0 9 "ends"\n0 1 "xmin"')
    text = text.replace("$Elements\n6\n", "$Elements\n8\n7 15 2 9 1 1\n8 15 2 9 2 5\n")
    case = slab(mesh_file(starbte.write("mesh.msh", text)), gray(1))
    result = starbte.solve(case)
    assert result["boundaries"]["ends"] == pytest.approx(
        {"area": 2, "heat_flow": 0, "heat_share": 1}, abs=1e-9
    )
    case["boundaries"]["ends"] = DIFFUSE
    assert "shares faces" in starbte.reject(case)


@pytest.mark.parametrize("shape", DIMENSIONS)
def test_inverted_cells_change_nothing(starbte, shape):
    def solve(mirrored):
        mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, 2, mirrored)), 1e-6)
        return starbte.solve(every_feature(mesh, DIMENSIONS[shape], silicon(2)), *TIGHT)

    assert_agree(solve(mirrored=True), solve(mirrored=False), share=1e-11)


def test_scale_for_each_axis(starbte):
    scaled = starbte.solve(slab(box(4, 3) | {"scale": [2, 0.5]}, gray(1), sides=DIFFUSE), *TIGHT)
    sized = starbte.solve(slab(box(4, 3, size=[2, 0.5]), gray(1), sides=DIFFUSE), *TIGHT)
    np.testing.assert_allclose(scaled.points.max(axis=0), [2, 0.5, 0], rtol=1e-14)
    assert_agree(scaled, sized, share=1e-12)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("n_cuts", [2, pytest.param(20, marks=pytest.mark.slow)])
def test_cut_off_file_is_refused(starbte, gmsh, encoding, n_cuts):
    whole = gmsh("square", *ENCODINGS[encoding], h=0.5, quads=2).read_bytes()
    for length in np.linspace(0, len(whole) - 2, n_cuts + 2, dtype=int)[1:]:
        (starbte.folder / "cut.msh").write_bytes(whole[:length])
        assert "cut.msh" in starbte.reject(slab(mesh_file("cut.msh"), gray(1))), length


def test_separate_bodies_draw_a_warning(starbte):
    nodes = "$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 1.1 0 0\n4 2 0 0\n$EndNodes\n"
    elements = "$Elements\n2\n1 1 0 1 2\n2 1 0 3 4\n$EndElements\n"
    mesh = starbte.write("apart.msh", f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n{nodes}{elements}")
    case = slab(mesh_file(mesh), gray(1), sides={"type": "isothermal", "temperature": 0}) | {"boundaries": {}}
    assert "2 separate bodies" in starbte("check", starbte.save(case)).stderr
