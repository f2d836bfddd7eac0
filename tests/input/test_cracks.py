"""Cells that touch without sharing nodes are refused with their place, unless the case lists a slit there."""

import re

import numpy as np
import pytest
from numpy.linalg import norm

from cases import DIFFUSE, gray, isothermal, mesh_file
from meshing import CORNERS, TYPES, block, rows_text


def part(lower, upper, counts, simplices=False, warp=lambda point: point):
    """A box of cells, each as the positions of its corners."""
    steps, axes = (np.array(upper) - lower) / counts, list(range(len(counts)))
    cells = (cell for origin in np.ndindex(*counts) for cell in block(np.array(origin), axes, simplices))
    return [[warp(lower + steps * corner) for corner in cell] for cell in cells]


def mesh_text(parts, merged, boundaries, digits):
    """MSH 2.2. Each part has its own nodes, unless they are merged. A boundary is a list of faces."""
    nodes, elements, dimension = {}, [], len(parts[0][0][0])

    def add(d, group, owner, corners):
        keys = [(0 if merged else owner, *np.round(corner, 13) + 0) for corner in corners]
        tags = [nodes.setdefault(key, len(nodes) + 1) for key in keys]
        elements.append([len(elements) + 1, TYPES[d, len(tags)][0], 2, group, group, *tags])

    for owner, cells in enumerate(parts):
        for cell in cells:
            add(dimension, owner + 1, owner, cell)
    for group, owner, face in boundaries:
        add(dimension - 1, group, owner, face)
    places = [[tag, *(f"{x:.{digits}g}" for x in [*key[1:], 0, 0][:3])] for key, tag in nodes.items()]
    lines = [
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes",
        str(len(places)),
        *rows_text(places),
        "$EndNodes",
    ]
    return "\n".join([*lines, "$Elements", str(len(elements)), *rows_text(elements), "$EndElements\n"])


def case_of(starbte, *parts, merged=False, boundaries=(), digits=17, refine=0):
    mesh = starbte.write("mesh.msh", mesh_text(parts, merged, boundaries, digits))
    return {
        "mesh": mesh_file(mesh) | {"refine": refine},
        "materials": {"solid": gray(1)},
        "default_boundary": isothermal(0),
    }


def crack_place(starbte, case):
    message = starbte("check", starbte.save(case), status=2).stderr
    assert all(words in message for words in ("mesh.msh", "without sharing nodes", "Coherence", "Form Union"))
    return np.array(re.search(r"at \((.*?)\) m", message)[1].split(","), float)


def assert_accepted(starbte, case):
    assert starbte("check", starbte.save(case)).stdout.startswith("mesh")


def turned(point):
    """Off every axis, and far from the origin."""
    rotation = np.linalg.qr(np.random.default_rng(2).normal(size=[len(point)] * 2))[0]
    return rotation @ point + 3


def halves(left, right, gap=0, simplices=(False, False), **more):
    """Two unit boxes that meet at x = 1."""
    ones, start = np.ones(len(left)), np.eye(len(left))[0] * (1 + gap)
    return (
        part(0 * ones, ones, left, simplices[0], **more),
        part(start, start + ones, right, simplices[1], **more),
    )


MEETINGS = {
    "1D": ([2], [3], (False, False)),
    "2D-twins": ([2, 2], [2, 2], (False, True)),
    "2D-hanging": ([1, 1], [2, 2], (False, False)),
    "2D-unlike": ([2, 2], [3, 3], (True, True)),
    "3D-twins": ([1, 2, 2], [1, 2, 2], (True, True)),
    "3D-hanging": ([1, 1, 1], [1, 2, 2], (False, False)),
    "3D-unlike": ([1, 2, 2], [1, 3, 3], (False, True)),
}


@pytest.mark.parametrize("meeting", MEETINGS)
def test_parts_that_touch_are_refused_at_their_contact(starbte, meeting):
    left, right, simplices = MEETINGS[meeting]
    for merged in {False, "hanging" in meeting or "unlike" in meeting}:
        x, *others = crack_place(starbte, case_of(starbte, *halves(left, right, 0, simplices), merged=merged))
        assert x == 1 and all(0 <= other < 1 for other in others)


@pytest.mark.parametrize("meeting", ["2D-unlike", "3D-unlike", "3D-hanging"])
def test_rounding_hides_no_crack_and_a_thin_gap_is_none(starbte, meeting):
    left, right, simplices = MEETINGS[meeting]
    crack_place(starbte, case_of(starbte, *halves(left, right, 1e-7, simplices, warp=turned), digits=7))
    assert_accepted(starbte, case_of(starbte, *halves(left, right, 1e-4, simplices, warp=turned)))


def test_crossed_diagonals(starbte):
    """The two cubes share all four nodes of their contact, but no triangle."""
    left, right = halves([1, 1, 1], [1, 1, 1], simplices=(True, True))
    flipped = [[corner * [1, -1, 1] + [0, 1, 0] for corner in cell] for cell in right]
    assert_accepted(starbte, case_of(starbte, left, right, merged=True))
    assert crack_place(starbte, case_of(starbte, left, flipped, merged=True))[0] == 1


def test_bars_that_cross_far_from_any_centre_or_corner(starbte):
    bars = part([0, 2, 0], [10, 3, 1], [1, 1, 1]), part([2, 0, 1], [3, 10, 2], [1, 1, 1])
    assert crack_place(starbte, case_of(starbte, *bars)) == pytest.approx([2.5, 2.5, 1], abs=1e-12)


def test_a_body_inside_another(starbte):
    bodies = part([0, 0, 0], [3, 3, 3], [3, 3, 3], True), part([1.2] * 3, [1.4] * 3, [1, 1, 1])
    assert abs(crack_place(starbte, case_of(starbte, *bodies)) - 1.3).max() < 0.1001


def polar(point):
    return np.array([point[0] * np.cos(point[1]), point[0] * np.sin(point[1]), *point[2:]])


def rings(inner, outer, dimension, gap=0):
    """Quarters of two tubes that meet at radius 2, with so many faces each along the arc."""
    return [
        part([r, 0, 0][:dimension], [r + 1, np.pi / 2, 1][:dimension], [1, n, 2][:dimension], True, polar)
        for r, n in ((1, inner), (2 + gap, outer))
    ]


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize(("inner", "outer"), [(3, 4), (4, 3), (3, 6), (6, 3)])
def test_curved_sides_that_were_meshed_apart(starbte, dimension, inner, outer):
    """With twice the faces outside, the two neither overlap nor touch but at their nodes."""
    for merged, refine in ((False, 1), (True, 0)):
        place = crack_place(
            starbte, case_of(starbte, *rings(inner, outer, dimension), merged=merged, refine=refine)
        )
        assert norm(place[:2]) == pytest.approx(2, abs=0.07)  # the depth of a chord
    assert_accepted(starbte, case_of(starbte, *rings(inner, outer, dimension, gap=0.1)))


@pytest.mark.parametrize("counts", [[1, 2, 2], [1, 3, 3]])
def test_warped_faces(starbte, counts):
    def twisted(point):
        return point + np.array([0.3 * point[1] * point[2], 0, 0])

    crack_place(starbte, case_of(starbte, *halves([1, 2, 2], counts, warp=twisted)))
    assert_accepted(starbte, case_of(starbte, *halves([1, 2, 2], counts, 1e-3, warp=twisted)))


@pytest.mark.parametrize("merged", [False, True])
@pytest.mark.parametrize("dimension", [2, 3])
def test_a_checkerboard_touches_only_at_edges_and_corners(starbte, dimension, merged):
    origins = [np.array(origin) for origin in np.ndindex(*[3] * dimension) if sum(origin) % 2]
    squares = [
        part(origin, origin + 1, [1] * dimension, index % 2, turned) for index, origin in enumerate(origins)
    ]
    assert_accepted(starbte, case_of(starbte, *squares, merged=merged, digits=8))


@pytest.mark.parametrize("dimension", [2, 3])
def test_sharp_notches_and_knife_edges(starbte, dimension):
    def opened(point):  # by a tenth of a degree, from y = 0 on
        return point + np.eye(dimension)[0] * 2e-3 * max(point[1], 0)

    lower, upper = np.array([0, -1, 0][:dimension]), np.ones(dimension)
    shift, counts = np.eye(dimension)[0], [1, 4, 2][:dimension]
    sides = part(lower, upper, counts, True), part(lower + shift, upper + shift, counts, True, opened)
    assert_accepted(starbte, case_of(starbte, *sides, merged=True))

    blade = [[1, 0.4], [1.01, 0.1], [1.01, 0.9]]
    blade = blade if dimension == 2 else [[*corner, z] for z in (0.2, 0.7) for corner in blade]
    assert_accepted(starbte, case_of(starbte, [CORNERS[dimension]], [blade]))


def test_a_slit_needs_both_sides_listed(starbte):
    """Then it is two walls, and the halves keep the temperatures of their ends."""
    faces = [(11, 0, 0), (12, 0, 1), (13, 1, 1), (14, 1, 2)]
    boundaries = [(group, owner, [(x, 0), (x, 1)]) for group, owner, x in faces]
    case = case_of(starbte, *halves([2, 1], [2, 1]), boundaries=boundaries, refine=1)
    case |= {"default_boundary": DIFFUSE, "probes": {"left": [0.9, 0.5], "right": [1.1, 0.5]}}
    ends = {11: isothermal(1), 14: isothermal(0)}
    assert "boundary '13' of region '2' lies against region '1'" in starbte.reject(
        case | {"boundaries": ends | {12: DIFFUSE}}
    )
    result = starbte.solve(case | {"boundaries": ends | {12: DIFFUSE, 13: DIFFUSE}})
    assert result.probes == pytest.approx({"left": 1, "right": 0}, abs=1e-7)


def test_listing_the_unnamed_faces_makes_no_slit(starbte):
    case = case_of(starbte, *halves([1, 1], [1, 1])) | {"boundaries": {"unnamed": isothermal(0)}}
    assert crack_place(starbte, case) == pytest.approx([1, 0.5, 0], abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize("dimension", [2, 3])
def test_an_inclusion_from_gmsh(starbte, gmsh, dimension):
    def case(joined):
        (starbte.folder / "mesh.msh").write_bytes(
            gmsh("inclusion", dimension=dimension, joined=joined).read_bytes()
        )
        return {
            "mesh": mesh_file("mesh.msh"),
            "materials": {"solid": gray(1)},
            "default_boundary": isothermal(0),
        }

    assert norm(crack_place(starbte, case(joined=0))) == pytest.approx(0.5, abs=0.05)
    assert_accepted(starbte, case(joined=1))
