"""`starbte convert`, and the meshes of other programs in Python."""

import copy
import os
import random
import re
import sys
import warnings
from types import SimpleNamespace

import h5py
import meshio
import netCDF4
import numpy as np
import pytest

from foreign import (
    ABAQUS,
    DIMENSIONS,
    EXODUS,
    Bar,
    abaqus_mesh,
    abaqus_text,
    rows,
    write_exodus,
    write_exodus_bar,
    write_med_bar,
)
from harness import ROOT, TIGHT, contents
from starbte.errors import BadInput, Notice
from starbte.meshes import from_meshio, read_mesh

pytestmark = pytest.mark.filterwarnings("error::starbte.errors.Notice")
PYTHON = {"STARBTE_PYTHON": sys.executable}
SQUARES = [[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1]], [("quad", [[0, 1, 4, 3], [1, 2, 5, 4]])]


def convert(starbte, source, *options, output="bar.msh", status=0, env=None):
    return starbte("convert", source, "-o", output, *options, status=status, env=PYTHON | (env or {}))


def layers(soft="soft", hard="hard", left="left", right="right"):
    return {
        "mesh": {"file": "bar.msh", "scale": 1},
        "materials": {"a": {"regions": soft, "conductivity": 1}, "b": {"regions": hard, "conductivity": 3}},
        "boundaries": {
            left: {"type": "isothermal", "temperature": 304},
            right: {"type": "isothermal", "temperature": 300},
        },
        "default_boundary": {"type": "diffuse"},
    }


def assert_in_series(starbte, bar, names=(), order=slice(None)):
    """4 K over resistances of 1 and 1/3 drive 3 W/m^2. The rows are in the order of the file."""
    result = starbte.solve(layers(*names), *TIGHT)
    np.testing.assert_allclose(result.centres[:, : bar.dimension], bar.centres[order], atol=1e-12)
    np.testing.assert_allclose(result.cells["heat_flux"][:, 0], 3, rtol=1e-6)
    if bar.kind != "pyramid":  # whose centroid is not the mean of its vertices
        exact = np.interp(bar.centres[order, 0], [0, 1, 2], [304, 301, 300])
        np.testing.assert_allclose(result.cells["temperature"], exact, atol=1e-6, rtol=0)
    return result


def members(mesh):
    """The elements of each name, each by its vertices."""
    found = {}
    for group in mesh.groups:
        assert group.vertices.dtype == np.int32 and group.vertices.flags.c_contiguous
        found.setdefault(group.name, []).extend(sorted(element) for element in group.vertices.tolist())
    return {name: elements if name is None else sorted(elements) for name, elements in found.items()}


def counts(mesh):
    return {name: len(elements) for name, elements in members(mesh).items() if name}


def read_text(folder, text):
    (folder / "a.inp").write_text(text)
    return read_mesh(folder / "a.inp")


@pytest.mark.parametrize("kind", DIMENSIONS)
def test_abaqus(starbte, kind):
    bar = Bar(kind)
    process = convert(starbte, starbte.write("bar.inp", abaqus_text(bar)))
    assert f"soft: {len(bar.cells) // 2} cells" in process.stdout
    assert f"left: {len(bar.sides(bar.ends['left'], ABAQUS))} face" in process.stdout
    assert process.stderr == ""
    assert assert_in_series(starbte, bar)["regions"]["all"]["volume"] == pytest.approx(2)


@pytest.mark.parametrize("kind", DIMENSIONS)
def test_exodus(starbte, kind):
    bar = Bar(kind)
    order = write_exodus_bar(starbte.folder / "bar.exo", bar)
    assert convert(starbte, "bar.exo").stderr == ""
    assert_in_series(starbte, bar, order=order)
    assert_in_series(starbte, bar, (20, 10, 7), order)


@pytest.mark.parametrize("kind", ["triangle", "wedge"])
def test_med(starbte, kind):
    bar = Bar(kind)
    write_med_bar(starbte.folder / "bar.med", bar)
    assert f"all: {len(bar.cells)} cells" in convert(starbte, "bar.med").stdout
    assert_in_series(starbte, bar)


@pytest.mark.parametrize(
    ("suffix", "kind", "key"),
    [
        ("vtu", "wedge", "MaterialID"),
        ("vtk", "hexahedron", "CellEntityIds"),
        ("xdmf", "tetra", "name_to_read"),
        ("mesh", "tetra", "medit:ref"),
    ],
)
def test_tags(starbte, suffix, kind, key):
    bar = Bar(kind)
    bar.tagged(key, (1, 0, 0, 5)).write(starbte.folder / f"bar.{suffix}")
    convert(starbte, f"bar.{suffix}")
    assert_in_series(starbte, bar, (1, 0, 0, 5))


def test_sets_that_meshio_wrote(starbte):
    bar = Bar("tetra")
    sets = {"cell_sets": {name: [cells] for name, cells in bar.layers.items()}, "point_sets": bar.ends}
    for name in ("bar.inp", "bar.vtu", "bar.vtk"):
        meshio.Mesh(bar.points, [("tetra", bar.cells)], **copy.deepcopy(sets)).write(starbte.folder / name)
        convert(starbte, name, "--force")
        assert_in_series(starbte, bar)


def test_our_own_fields_keep_their_regions(starbte):
    bar = Bar("quad")
    order = write_exodus_bar(starbte.folder / "bar.exo", bar)
    convert(starbte, "bar.exo")
    found = counts(read_mesh(assert_in_series(starbte, bar, order=order).folder / "fields.vtu"))
    assert found["10"] == found["20"] == 4


@pytest.mark.parametrize(("table", "suffix"), [(ABAQUS, "inp"), (EXODUS, "e")], ids=["abaqus", "exodus"])
@pytest.mark.parametrize("kind", DIMENSIONS)
def test_every_side_has_the_number_of_the_manual(tmp_path, table, suffix, kind):
    bar, path = Bar(kind), tmp_path / f"a.{suffix}"
    sides = [(side, face) for cell, side, face in bar.sides(bar.cells[0], table) if cell == 0]
    if table is ABAQUS:
        path.write_text(abaqus_mesh(bar) + "".join(f"*Surface, name={s}\n101, S{s}\n" for s, _ in sides))
    else:
        blocks = {(99, ""): (table[kind][0], bar.cells)}
        write_exodus(path, bar.points, blocks, {(side, ""): ([0], [side]) for side, _ in sides})
    found = members(read_mesh(path))
    assert [found[str(side)] for side, _ in sides] == [[sorted(face)] for _, face in sides]


@pytest.mark.parametrize(("kind", "sides"), [("TRISHELL3", [3, 4]), ("TRI3", [3, 4]), ("TRI3", [1, 2])])
def test_edges_of_exodus_triangles_in_space(tmp_path, kind, sides):
    write_exodus(tmp_path / "a.g", np.eye(3), {(1, ""): (kind, [[0, 1, 2]])}, {(1, "rim"): ([0, 0], sides)})
    assert members(read_mesh(tmp_path / "a.g"))["rim"] == [[0, 1], [1, 2]]


def test_a_node_set_does_not_join_a_side_set_of_its_id(tmp_path):
    blocks = {(5, ""): ("QUAD", SQUARES[1][0][1])}
    write_exodus(tmp_path / "a.e", SQUARES[0], blocks, {(1, ""): ([0], [4])}, {(1, ""): [2, 5]})
    with pytest.warns(Notice, match="now '1_nodes'"):
        found = members(read_mesh(tmp_path / "a.e"))
    assert (found["1"], found["1_nodes"]) == ([[0, 3]], [[2, 5]])


def test_med_fields_are_no_groups(tmp_path):
    Bar("quad").tagged("region").write(tmp_path / "a.med")
    with pytest.warns(Notice, match="fields are not taken for regions"):
        assert counts(read_mesh(tmp_path / "a.med")) == {}


def test_med_names_are_utf8(tmp_path):
    write_med_bar(tmp_path / "a.med", Bar("quad"))
    with h5py.File(tmp_path / "a.med", "r+") as file:
        (family,) = file["FAS/mesh/NOEUD"].values()
        family["GRO/NOM"][0] = np.frombuffer("côté droit".encode().ljust(80), np.int8)
    assert counts(read_mesh(tmp_path / "a.med"))["côté droit"] == 2


ASSEMBLY = """*Heading
*Preprint, echo=NO
*Part, name=Block
*Node
 1, 0., 0.
 2, 1.D0, 0.
 3, 1., 1.
 4, , 1.
*Element, type=DC2D4
1, 1, 2,
 3, 4
*Nset, nset=Body, generate
 1, 4, 1
*Elset, elset=Body
 1,
*Elset, elset=_PickedSet2, internal, generate
 1, 900000000000
*Solid Section, elset=_PickedSet2, material=Silicon
,
*End Part
*Assembly, name=Assembly
*Instance, name=Block-1, part=Block
*End Instance
*Instance, name="Block, turned", part=BLOCK
 3., 0., 0.
 3., 0., 0., 3., 0., 1., 90.
*End Instance
*Elset, elset=_Hot_S2, internal,
  instance="Block, turned"
 1,
*Surface, type=ELEMENT, name=Hot
_HOT_S2, S2
*Surface, name=Skin
block-1.body,
*Nset, nset=Cold, instance=Block-1
 1
*NSET, NSET=COLD
 Block-1.4
*Elset, elset=Both
 Block-1.Body, _Hot_S2
*End Assembly
*Step
*Node Output
NT,
*End Step
"""


def test_an_assembly(tmp_path):
    mesh = read_text(tmp_path, ASSEMBLY)
    np.testing.assert_allclose(mesh.points[4:, :2], [[3, 0], [3, 1], [2, 1], [2, 0]], atol=1e-15)
    first, second = [0, 1, 2, 3], [4, 5, 6, 7]
    assert members(mesh) == {
        None: [first, second],
        "Block-1.Body": [first],
        "Block, turned.Body": [second],
        "Silicon": [first, second],
        "Both": [first, second],
        "Hot": [[5, 6]],
        "Skin": [[0, 1], [0, 3], [1, 2], [2, 3]],
        "Cold": [[0, 3]],
    }


def test_included_files(tmp_path):
    text = abaqus_text(Bar("quad"))
    head, nodes, rest = re.split(r"\*Node\n|(?=\*Element)", text)
    (tmp_path / "nodes.txt").write_text(nodes)
    (tmp_path / "rest.inp").write_text(rest)
    expected = members(read_text(tmp_path, text))
    assert members(read_text(tmp_path, f"{head}*Node, input=nodes.txt\n*Include, input=rest.inp")) == expected


def test_quadratic_elements_are_read_by_their_corners(tmp_path):
    text = f"*Node\n{rows([[1, 0], [2, 0.5], [3, 1]])}*Element, type=DC1D3\n1, 1, 2, 3"
    with pytest.warns(Notice, match="1 cells of second or higher order"):
        assert members(read_text(tmp_path, text)) == {None: [[0, 2]]}
    with pytest.warns(Notice, match="by their corners"):
        assert members(from_meshio(meshio.Mesh(SQUARES[0], [("triangle6", [[0, 2, 3, 1, 4, 5]])]))) == {
            None: [[0, 2, 3]]
        }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("DC2D4", "COH2D4", "a.inp:9: elements of type COH2D4"),
        (" 3, 4\n", " 3, 5\n", "a.inp:11: there is no node '5' in Block-1"),
        (" 3, 4\n", " 3\n", "a.inp:11: expected an element's number and 4 nodes"),
        (" 3, 1., 1.", " 2, 1., 1.", "a.inp:7: node 2 is listed twice"),
        ("1.D0", "nan", "a.inp:6: expected a number, found 'nan'"),
        ("_HOT_S2, S2", "_HOT_S2, S5", "'Hot' names side 5"),
        ("_HOT_S2, S2", "Warm, S2", "a.inp:32: there is no element set 'Warm'"),
        ("*End Assembly", "", "a.inp:21: the file is cut off"),
        ("*Node\n", "*Node, system=C\n", "a.inp:4: .* is not supported"),
        ("*Node\n", "*Ngen\n1, 4\n*Node\n", "a.inp:4: .* is not supported"),
        ("*Step\n", "*Include, input=a.inp\n", "includes itself"),
        ("*Step\n", "*Include, input=b.inp\n", "there is no file 'b.inp'"),
        ("name=Hot", "name=H\ufffdt", "UTF-8"),
    ],
)
def test_bad_abaqus(tmp_path, old, new, message):
    with pytest.raises(BadInput, match=message):
        read_text(tmp_path, ASSEMBLY.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("DC2D4", "DCAX4", "axisymmetric"),
        ("type=ELEMENT", "type=SEGMENTS", "'Hot' is left out"),
        ("Block-1.4", "Block-1.3", "left out: 'Cold'"),
    ],
)
def test_what_abaqus_loses_is_told(tmp_path, old, new, message):
    with pytest.warns(Notice, match=message):
        read_text(tmp_path, ASSEMBLY.replace(old, new))


def is_read(path):
    """Or else it is refused by name, with this error."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            mesh = read_mesh(path)
    except BadInput as error:
        assert str(error).startswith(str(path))
        return False, error
    assert np.isfinite(mesh.points).all()
    assert all(0 <= g.vertices.min() <= g.vertices.max() < len(mesh.points) for g in mesh.groups)
    return True, None


def test_mutated_abaqus_is_read_or_refused_in_our_own_words(tmp_path):
    chance, outcomes = random.Random(1), set()
    words = re.findall(r"\*?[\w.-]+|.|\n", ASSEMBLY)
    for _ in range(2000):
        mutant = words.copy()
        for _ in range(chance.randint(1, 3)):
            choices = ["", "", "-1", "0", "9" * 30, "1e999", '"', "*", "²", chance.choice(words)]
            mutant[chance.randrange(len(words))] = chance.choice(choices)
        (tmp_path / "a.inp").write_text("".join(mutant))
        was_read, error = is_read(tmp_path / "a.inp")
        assert was_read or error.__cause__ is None, "".join(mutant)
        outcomes.add(was_read)
    assert outcomes == {True, False}


@pytest.mark.parametrize(("name", "write"), [("a.exo", write_exodus_bar), ("a.med", write_med_bar)])
def test_mutated_arrays_are_read_or_refused(tmp_path, name, write):
    chance, outcomes, path = random.Random(1), set(), tmp_path / name
    write(path, Bar("wedge"))
    whole = path.read_bytes()
    for _ in range(150):
        path.write_bytes(whole)
        with h5py.File(path, "r+") if name == "a.med" else netCDF4.Dataset(path, "r+") as file:
            names = list(getattr(file, "variables", []))
            if not names:
                file.visit(names.append)
            array = chance.choice([file[n] for n in names if getattr(file[n], "dtype", None) in ("i4", "i8")])
            array[tuple(map(chance.randrange, array.shape))] = chance.choice([0, -1, 2, 7, 2**31 - 1])
        outcomes.add(is_read(path)[0])
    assert outcomes == {True, False}


def test_cells_keep_their_order_whatever_the_sets(starbte):
    blocks = [
        ("triangle", [[1, 5, 4]]),
        ("line", [[0, 3]]),
        ("quad", [[0, 1, 4, 3]]),
        ("triangle", [[1, 2, 5]]),
    ]
    sets = {"last": [None, [], [], [0]], "both": [[], [0], [0, 0], [0]]}
    mesh = meshio.Mesh(SQUARES[0], blocks, cell_sets=sets)
    before = copy.deepcopy(vars(mesh))
    assert members(from_meshio(mesh)) == {
        None: [[1, 4, 5], [0, 1, 3, 4], [1, 2, 5]],
        "last": [[1, 2, 5]],
        "both": [[0, 1, 3, 4], [0, 3], [1, 2, 5]],
    }
    assert repr(vars(mesh)) == repr(before)

    sets["last"][0] = []
    mesh.write(starbte.folder / "a.inp")
    assert "unnamed: 1 cell\n" in convert(starbte, "a.inp").stdout
    result = starbte.solve(layers("both", "unnamed", "both", "unnamed"))
    np.testing.assert_allclose(result.centres[:, 0], [4 / 3, 1 / 2, 5 / 3])
    assert {name: region["volume"] for name, region in result["regions"].items()} == pytest.approx(
        {"last": 0.5, "both": 1.5, "unnamed": 0.5}
    )


def test_gmsh_groups_through_meshio(starbte):
    bar = Bar("tetra")
    convert(starbte, starbte.write("bar.inp", abaqus_text(bar)))
    with pytest.warns(Notice, match=f"{len(bar.cells)} cells only repeat others"):
        assert members(read_mesh(starbte.folder / "bar.msh")) == members(
            read_mesh(starbte.folder / "bar.inp")
        )


def test_several_arrays_of_tags():
    data = {"part": [[7, 7]], "region": [[1.0, 2.0]], "heat": [[1.0, 2.0]], "vtkGhostType": [[0, 0]]}
    mesh = meshio.Mesh(*SQUARES, cell_data=data, field_data={"core": np.array([2, 2])})
    assert counts(from_meshio(mesh)) == {"1": 1, "core": 1, "part_7": 2}


def test_a_point_set_gives_only_outer_faces():
    mesh = meshio.Mesh(*SQUARES, point_sets={"cap": [1, 2, 4, 5]})
    assert members(from_meshio(mesh))["cap"] == [[1, 2], [2, 5], [4, 5]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"points": np.full((6, 2), np.nan)}, "point 0, counted from 0, is not finite"),
        ({"points": np.zeros((6, 4))}, "rows of 1 to 3 real numbers"),
        ({"points": np.zeros((6, 2), complex)}, "rows of 1 to 3 real numbers"),
        ({"cells": []}, "no cells"),
        ({"cells": None}, "not a valid meshio.Mesh"),
        ({"cells": [meshio.CellBlock("line", [[0, 2**32]])]}, "names point 4294967296, but there are 6"),
        ({"cells": [meshio.CellBlock("line", [[0, -1]])]}, "names point -1"),
        ({"cells": [meshio.CellBlock("line", [[0, 0.5]])]}, "must hold integers"),
        ({"cells": [meshio.CellBlock("line", [[0, 1, 2]])]}, "need rows of 2 points"),
        ({"cells": [meshio.CellBlock("polygon", [[0, 1, 2, 5, 3]])]}, "'polygon' cells are not supported"),
        ({"cell_sets": {"a": [[2]]}}, "'a' names a block's cell 2"),
        ({"cell_sets": {"a": [[0], [1]]}}, "an array for each of 1 blocks"),
        ({"cell_sets": {"a\nb": [[0]]}}, "one line"),
        ({"point_sets": {"a": [True, False]}}, "must hold integers"),
    ],
)
def test_bad_mesh_in_memory(change, message):
    with pytest.raises(BadInput, match=f"^<mesh>: .*{message}"):
        from_meshio(SimpleNamespace(**vars(meshio.Mesh(*SQUARES)) | change))


@pytest.mark.parametrize("suffix", ["inp", "exo", "med", "vtu", "xdmf", "vtk", "msh", "unknown"])
@pytest.mark.parametrize("text", ["", "no mesh\n"])
def test_a_file_that_is_no_mesh(tmp_path, capfd, suffix, text):
    (tmp_path / f"a.{suffix}").write_text(text)
    with pytest.raises(BadInput, match=f"a.{suffix}: "):
        read_mesh(tmp_path / f"a.{suffix}")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(r"(?s)<Piece.*</Piece>", r"\g<0>\g<0>", "several pieces"), (r"\n9\n9\n", "\n9\n6\n", "cannot handle")],
)
def test_cells_that_meshio_would_drop(tmp_path, old, new, message):
    path = tmp_path / "a.vtu"
    meshio.Mesh(*SQUARES).write(path, binary=False)
    path.write_text(re.sub(old, new, path.read_text()))
    with pytest.raises(BadInput, match=message):
        read_mesh(path)


@pytest.mark.parametrize(("package", "name"), [("meshio", "a.vtu"), ("h5py", "a.med"), ("netCDF4", "a.e")])
def test_a_missing_package_is_named(tmp_path, monkeypatch, package, name):
    (tmp_path / name).touch()
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(BadInput, match=f"apt install python3-{package.lower()}, or pip install {package}"):
        read_mesh(tmp_path / name)


def test_names_survive(starbte):
    bar, names = Bar("quad"), ['the "soft" one', "Ge, gehärtet", "左 $x", "it's #2"]
    mesh = bar.tagged("region")
    mesh.write(starbte.folder / "-a bar.xdmf")
    table = "".join(f'<map key={key!r} dim="{2 - k // 2}">{k + 1}</map>' for k, key in enumerate(names))
    path = starbte.folder / "-a bar.xdmf"
    information = f'<Information Name="Information"><![CDATA[<main>{table}</main>]]></Information></Grid>'
    path.write_text(path.read_text().replace("</Grid>", information))
    printed = convert(starbte, "./-a bar.xdmf", env={"LC_ALL": "C"}).stdout
    assert all(f" {name}: " in printed for name in names)
    assert_in_series(starbte, bar, names)


def test_no_file_is_replaced_unasked(starbte):
    convert(starbte, starbte.write("a.inp", abaqus_text(Bar("quad"))))
    starbte.write("b.inp", abaqus_text(Bar("line")))
    starbte.write("bad.inp", "*Node\nx")
    os.link(starbte.folder / "a.inp", starbte.folder / "link.msh")
    before = contents(starbte.folder)
    convert(starbte, "a.inp")
    assert "--force replaces it" in convert(starbte, "b.inp", status=2).stderr
    assert "bad.inp:2: " in convert(starbte, "bad.inp", "--force", status=2).stderr
    assert "no such file" in convert(starbte, "c.inp", status=2).stderr
    for output, message in [
        ("link.msh", "the mesh to convert"),
        ("b.inp", "end in .msh"),
        ("x/a.msh", "no folder"),
    ]:
        assert message in convert(starbte, "a.inp", "--force", output=output, status=2).stderr
    assert "needs --output MESH.msh" in starbte("convert", "a.inp", status=2).stderr
    full = starbte(
        "convert", "b.inp", "-o", "bar.msh", "--force", launcher=["prlimit", "--fsize=100"], status=1
    )
    assert "cannot write bar.msh: File too large" in full.stderr
    assert contents(starbte.folder) == before
    assert "4 cells in 1D" in convert(starbte, "b.inp", "--force").stdout
    assert contents(starbte.folder)["bar.msh"] != before["bar.msh"]


@pytest.mark.parametrize("suffix", ["inp", "exo", "med", "vtu", "xdmf"])
def test_a_case_points_to_the_command(starbte, suffix):
    case = layers() | {"mesh": {"file": starbte.write(f"bar.{suffix}", "<mesh>")}}
    assert "'starbte convert MESH -o MESH.msh'" in starbte.reject(case)


@pytest.mark.parametrize("words", [("plot", "."), ("convert", "a.inp", "-o", "a.msh")])
def test_a_missing_script_is_named(starbte, words):
    process = starbte(*words, env={"STARBTE_PLOT_SCRIPT": str(ROOT / "nowhere/plot.py")}, status=1)
    assert re.fullmatch(rf"starbte: .* need the script .*/nowhere/{words[0]}.py, .*\n", process.stderr)
