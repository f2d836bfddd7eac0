"""Irregular meshes of the unit segment, square and cube, made without Gmsh."""

import itertools

import numpy as np

DIMENSIONS = {"segment": 1, "triangle": 2, "quadrilateral": 2, "mixed": 2, "tetrahedron": 3, "hexahedron": 3}
SOLIDS = ["prism", "pyramid", "hybrid"]  # more 3D meshes; the last has all four shapes
RING = [(0, 0), (1, 0), (1, 1), (0, 1)]
CORNERS = [[()], [(0,), (1,)], RING, [(*corner, z) for z in (0, 1) for corner in RING]]
SIDES = ["xmin", "xmax", "ymin", "ymax", "zmin", "zmax"]

# By dimension and number of vertices: Gmsh's type, and COMSOL's with its nodes at second order.
TYPES = {
    (0, 1): (15, "vtx", 1),
    (1, 2): (1, "edg", 3),
    (2, 3): (2, "tri", 6),
    (2, 4): (3, "quad", 9),
    (3, 4): (4, "tet", 10),
    (3, 5): (7, "pyr", 14),
    (3, 6): (6, "prism", 18),
    (3, 8): (5, "hex", 27),
}
MIRRORS = {
    1: [0],
    2: [1, 0],
    3: [0, 2, 1],
    4: [0, 3, 2, 1],
    5: [1, 0, 3, 2, 4],
    6: [3, 4, 5, 0, 1, 2],
    8: [4, 5, 6, 7, 0, 1, 2, 3],
}
COMSOL_ORDERS = {"quad": [0, 1, 3, 2], "pyr": [0, 1, 3, 2, 4], "hex": [0, 1, 3, 2, 4, 5, 7, 6]}


def block(origin, axes, simplices):
    """The cells that fill one block of a grid, spanning `axes`, as lists of grid points."""
    steps = np.eye(len(origin), dtype=int)[axes]
    if not simplices or not axes:
        return [[origin + np.array(corner, dtype=int) @ steps for corner in CORNERS[len(axes)]]]
    # One simplex for each path along the edges to the far corner. Half of them are inside out.
    return [[origin, *(origin + np.cumsum(path, axis=0))] for path in itertools.permutations(steps)]


def block_faces(shape, origin, axis, end):
    """The faces on one side of a block."""
    axes = range(len(origin))
    simplices = (
        shape in ("triangle", "tetrahedron")
        or (shape == "prism" and axis == 2)
        or (shape == "hybrid" and axis == 2 and origin[:2].sum() % 2)
    )
    return block(origin + end * np.equal(axes, axis), [other for other in axes if other != axis], simplices)


def block_cells(shape, origin):
    if shape == "pyramid" or (shape == "hybrid" and (origin[0] + origin[2]) % 2):
        faces = (face for axis, end in np.ndindex(3, 2) for face in block_faces(shape, origin, axis, end))
        return [[*face, origin + 0.5] for face in faces]
    if shape in SOLIDS:
        floors, ceilings = (block_faces(shape, origin, 2, end) for end in (0, 1))
        return [floor + ceiling for floor, ceiling in zip(floors, ceilings, strict=True)]
    simplices = shape in ("triangle", "tetrahedron") or (shape == "mixed" and origin.sum() % 2)
    return block(origin, list(range(len(origin))), simplices)


def jittered_elements(shape, n, mirrored=False, warp=None):
    """Points, and each element's dimension, group and vertices. Groups count the sides, then the body."""
    dimension = 3 if shape in SOLIDS else DIMENSIONS[shape]
    n = np.broadcast_to(n, dimension)
    grid = np.array(list(np.ndindex(*n + 1)))
    jitter = np.random.default_rng(1).uniform(-0.18, 0.18, grid.shape) * (grid % n != 0)
    points = np.pad((grid + jitter) / n, [(0, 0), (0, 3 - dimension)])
    points = list(warp(points) if warp else points)
    indices = {tuple(point): index for index, point in enumerate(grid)}

    def index(vertex):
        if tuple(vertex) not in indices:  # the centre of a block
            indices[tuple(vertex)] = len(points)
            points.append(np.mean([points[index(vertex - 0.5 + corner)] for corner in CORNERS[3]], axis=0))
        return indices[tuple(vertex)]

    def element(dimension, group, vertices):
        order = MIRRORS[len(vertices)] if mirrored else range(len(vertices))
        return dimension, group, [index(vertices[i]) for i in order]

    faces, cells = [], []
    for origin in map(np.array, np.ndindex(*n)):
        cells += [element(dimension, 2 * dimension + 1, cell) for cell in block_cells(shape, origin)]
        for axis, end in np.ndindex(dimension, 2):
            if origin[axis] == end * (n[axis] - 1):
                group = 2 * axis + end + 1
                faces += [
                    element(dimension - 1, group, face) for face in block_faces(shape, origin, axis, end)
                ]
    return points, faces + cells


def rows_text(rows):
    return [" ".join(map(str, row)) for row in rows]


def jittered_mesh(shape, n, mirrored=False, warp=None):
    """MSH 2.2 text with the box's boundary names. The vertices stray from a grid, so hexahedra are warped."""
    points, elements = jittered_elements(shape, n, mirrored, warp)
    dimension = elements[-1][0]
    names = [(dimension - 1, side) for side in SIDES[: 2 * dimension]] + [(dimension, "domain")]

    def element(number, dimension, group, vertices):
        return [number, TYPES[dimension, len(vertices)][0], 2, group, group, *np.add(vertices, 1)]

    def section(name, rows):
        return [f"${name}", str(len(rows)), *rows_text(rows), f"$End{name}"]

    lines = [
        "$MeshFormat\n2.2 0 8\n$EndMeshFormat",
        *section("PhysicalNames", [(d, tag, f'"{name}"') for tag, (d, name) in enumerate(names, start=1)]),
        *section("Nodes", [(tag, *point) for tag, point in enumerate(points, start=1)]),
        *section("Elements", [element(number, *item) for number, item in enumerate(elements, start=1)]),
    ]
    return "\n".join(lines) + "\n"


def comsol_mesh(shape, n, version=4, order=1, lowest=0, selections=None):
    """The same mesh as .mphtxt text. Its boundaries are 1, 2, ... in the order of SIDES, and its domain 1.

    `selections` maps labels to a dimension and entities as the file counts them.
    """
    points, elements = jittered_elements(shape, n)
    dimension, selections = elements[-1][0], selections or {}
    stray = lowest + len(points)  # stands for every node that is not a corner
    points = np.vstack([points, [9, 9, 9]])[:, :dimension]

    def string(text):
        return f"{len(text)} {text}"

    def counted(what, rows):
        return [f"{len(rows)} # number of {what}", *rows_text(rows), ""]

    def element_type(d, n_vertices):
        _, name, n_nodes = TYPES[d, n_vertices]
        corners = COMSOL_ORDERS.get(name, range(n_vertices))
        extra = [stray] * (n_nodes - n_vertices) * (order - 1)
        chosen = [(group, row) for each, group, row in elements if (each, len(row)) == (d, n_vertices)]
        entities = counted("entities", [[1 if d == dimension else group - 1] for group, _ in chosen])
        if version < 4:
            faces = chosen if d < dimension else []
            parameters = counted("parameters", [[0.5] * 3 * n_vertices for _ in faces])
            entities = [str(n_vertices), *parameters, *entities, *counted("pairs", [[0, 1] for _ in faces])]
        return [
            string(name + "2" * bool(extra)) + " # type name",
            f"{n_vertices + len(extra)} # number of vertices per element",
            *counted("elements", [[lowest + row[i] for i in corners] + extra for _, row in chosen]),
            *entities,
        ]

    types = sorted({(d, len(vertices)) for d, _, vertices in elements})
    tags = ["mesh1", *(f"mesh1_sel{number}" for number in range(len(selections)))]
    model = ["1 # geometric model", "3", "0", "4", "1", "1 # voids", "0", "4", *["0 1"] * 4, "0"]
    lines = [
        "# Written by the tests\n\n0 1",
        *counted("tags", [[string(tag)] for tag in tags]),
        *counted("types", [["3 obj"] for _ in tags]),
        f"0 0 1\n4 Mesh # class\n{version} # version\n{dimension} # sdim",
        *(model if version > 4 else []),
        f"{len(points)} # number of vertices",
        *([] if version > 4 else [f"{lowest} # lowest index"]),
        *rows_text(points),
        f"{len(types)} # number of element types",
        *(line for each in types for line in element_type(*each)),
    ]
    for label, (d, entities) in selections.items():
        lines += ["0 0 1\n9 Selection\n0", string(label) + " # label", "5 mesh1", str(d)]
        lines += counted("entities", [[entity] for entity in entities])
    return "\n".join(lines)


def strayed_bricks(shape, n_strays, distance):
    """Graded, leaning bricks, three along each axis. The cells round a vertex that strays are no bricks."""
    dimension = DIMENSIONS[shape]

    def warp(points):
        grid = np.round(points * 3) / 3
        inside = np.all((grid[:, :dimension] > 0) & (grid[:, :dimension] < 1), axis=1)
        grid[np.flatnonzero(inside)[:n_strays], 0] += distance
        return grid**1.5 @ np.array([[1, 0, 0], [0.4, 1, 0], [0.2, -0.3, 1]])

    return jittered_mesh(shape, 3, warp=warp)
