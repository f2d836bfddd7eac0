"""COMSOL's .mphtxt files, in each version, give what the same mesh gives from Gmsh's."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

from cases import every_feature, gray, isothermal, mesh_file, silicon, slab
from harness import TIGHT
from meshing import DIMENSIONS, SIDES, comsol_mesh, jittered_mesh

SQUARE = comsol_mesh("mixed", 2)


def numbered_slab(starbte, text, **more):
    mesh = mesh_file(starbte.write("mesh.mphtxt", text))
    return slab(mesh, gray(1), boundaries={1: isothermal(1), 2: isothermal(0)}) | more


def check(starbte, text, **more):
    return starbte("check", starbte.save(numbered_slab(starbte, text, **more)))


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ("segment", {}),
        ("segment", {"version": 1}),
        ("mixed", {"version": 2, "lowest": 1, "order": 2}),
        ("mixed", {"version": 8}),
        ("hybrid", {}),
        ("hybrid", {"version": 2, "order": 2}),
    ],
    ids=str,
)
def test_same_answer_as_from_gmsh(starbte, shape, options):
    mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, 2)), 1e-6)
    case = every_feature(mesh, DIMENSIONS.get(shape, 3), silicon(2))
    expected = starbte.solve(case, *TIGHT)

    case["mesh"]["file"] = starbte.write("mesh.mphtxt", comsol_mesh(shape, 2, **options))
    case["boundaries"] = {SIDES.index(side) + 1: wall for side, wall in case["boundaries"].items()}
    result = starbte.solve(case, *TIGHT)
    assert ("only their corners" in result.process.stderr) == ("order" in options)
    assert set(result.cells["region"]) == {1}
    np.testing.assert_array_equal(result.points, expected.points)
    temperature = expected.arrays("PointData")["temperature"]
    assert result.arrays("PointData")["temperature"] == pytest.approx(temperature, abs=1e-12)
    assert result.heat_flow("2") == pytest.approx(expected.heat_flow("xmax"), rel=1e-12)


@pytest.mark.parametrize(
    "text",
    [
        SQUARE.replace("\n", " \r\n"),
        re.sub("#.*", "", SQUARE),
        " ".join(re.sub("#.*", "", SQUARE).split()),
        SQUARE.replace("4 # version", "2 # version"),
        comsol_mesh("mixed", 2, version=2).replace("2 # version", "4 # version"),
        re.sub("(?s)1 # geometric model.*\n(?=10 # number of v)", "0\n", comsol_mesh("mixed", 2, version=8)),
    ],
    ids=["crlf", "no-comments", "one-line", "old-without-blocks", "new-with-blocks", "no-geometric-model"],
)
def test_spelling_changes_nothing(starbte, text):
    assert check(starbte, text).stdout == check(starbte, SQUARE).stdout


@pytest.mark.parametrize("version", [2, 4, 8])
def test_selections_name_groups(starbte, version):
    selections = {"Heiße Wand #1": (1, [0]), "sides": (1, [2, 3]), "Film": (2, [1]), "corner": (0, [0])}
    case = numbered_slab(starbte, comsol_mesh("mixed", 2, version, selections=selections))
    case["boundaries"] = {"Heiße Wand #1": isothermal(1), 2: isothermal(0), "sides": {"type": "diffuse"}}
    del case["default_boundary"]
    result = starbte.solve(case | {"sources": [{"region": "Film", "power_density": 3}]})
    assert result["source_power"] == pytest.approx(3, rel=1e-13)
    assert result["boundaries"]["sides"]["area"] == pytest.approx(2, rel=1e-13)
    assert result.heat_flow("Heiße Wand #1") == result.heat_flow("1")
    assert set(result.cells["region"]) == {1}


def test_without_entities_all_is_unnamed(starbte):
    text = re.sub(r"\d+ # number of entities\n(\d+\n)*", "0\n", SQUARE)
    listing = check(starbte, text, boundaries={"unnamed": isothermal(1)}).stdout
    assert "region      unnamed (0): solid, 6 cells" in listing
    assert "boundary    unnamed (0): isothermal, 8 faces" in listing


@pytest.mark.parametrize(
    ("good", "bad", "cause"),
    [
        ("0 1\n", "1 0\n", "neither a Gmsh mesh nor a COMSOL"),
        ("4 Mesh", "5 Geom2", "not a mesh"),
        ("2 # sdim", "4 # sdim", "from 0 to 3"),
        ("10 # number of v", "100000 # number of v", "cannot hold"),
        ("1.0 1.0\n", "1.0 one\n", "found 'one'"),
        ("3 tri", "3 tet", "a 2D mesh cannot hold"),
        ("3 tri", "4 poly", "'poly' is not supported"),
        ("4 # number of vertices per", "5 # number of vertices per", "cannot have 5 vertices"),
        ("0 3 1 4\n", "0 3 1 10\n", "from 0 to 9, not 10"),
        ("0 3 1 4\n", "0 3 4 1\n", "degenerate"),
        ("8 # number of entities", "7 # number of entities", "7 entity indices for 8 elements"),
    ],
)
def test_spoilt_line(starbte, good, bad, cause):
    before, found, after = SQUARE.partition(good)
    assert found
    message, line = starbte.reject(numbered_slab(starbte, before + bad + after)), before.count("\n") + 1
    assert f"mesh.mphtxt:{line}: " in message
    assert cause in message


def test_two_meshes_are_refused(starbte):
    text = SQUARE.replace("1 # number of types", "2\n3 obj") + SQUARE[SQUARE.index("0 0 1\n4 Mesh") :]
    assert "form a union" in starbte.reject(numbered_slab(starbte, text))


@pytest.mark.parametrize("version", [2, 4, 8])
def test_cut_off_file_is_refused(starbte, version):
    whole = comsol_mesh("mixed", 2, version)
    for length in np.linspace(0, whole.rindex(" # number of") - 2, 5, dtype=int)[1:]:
        assert re.search(r"mesh.mphtxt:\d+: ", starbte.reject(numbered_slab(starbte, whole[:length]))), length


@pytest.mark.skipif(not os.environ.get("STARBTE_DATA"), reason="STARBTE_DATA is not set")
@pytest.mark.parametrize(
    ("path", "cells", "regions"),
    [
        ("TTG/2pikn=1/input/500_1D.mphtxt", "1D, 500 cells", 1),
        ("cross-plane/1e-6/input/2D_100_100.mphtxt", "2D, 10000 cells", 1),
        ("interface/50nm/input/tworegin_2D_y.mphtxt", "2D, 800 cells", 2),
        ("FinFET/1e-7/input/FinFet_bound_1w4.mphtxt", "3D, 14442 cells", 3),
    ],
)
def test_files_from_comsol_itself(starbte, path, cells, regions):
    mesh = mesh_file(Path(os.environ["STARBTE_DATA"], "giftbte/examples", path).resolve())
    listing = starbte("check", starbte.save(slab(mesh, gray(1), boundaries={1: isothermal(1)}))).stdout
    assert cells in listing
    assert sorted(re.findall(r"^region +(\w+)", listing, re.MULTILINE)) == list("123"[:regions])
    assert "unnamed" not in listing


def test_a_label_may_be_padded_with_nuls(starbte):
    """As COMSOL writes one that is not ASCII."""
    text = comsol_mesh("mixed", 2, selections={"LABEL": (2, [1])}).replace("5 LABEL", "9 \u5bfc\u5165\0\0\0")
    assert "region      \u5bfc\u5165 (-1): solid, 6 cells" in check(starbte, text).stdout


def test_selections_that_comsol_labelled_in_chinese(starbte, data):
    case = slab(mesh_file(data / "comsol/chinese_labels.mphtxt", 1e-4), silicon(2), boundaries={})
    case["default_boundary"] = isothermal(300)
    output = starbte("check", starbte.save(case)).stdout
    assert "tetrahedron x 77" in output
    assert re.findall(r"region +Box.*, (\d+) cells", output) == ["65", "12"]
