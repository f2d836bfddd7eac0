"""A bar of two layers along x, from 0 to 2, in the files of other programs."""

import itertools

import h5py
import meshio
import netCDF4
import numpy as np

DIMENSIONS = {"line": 1, "triangle": 2, "quad": 2, "tetra": 3, "hexahedron": 3, "wedge": 3, "pyramid": 3}

# By the manuals of Abaqus and Exodus II: the type, and the nodes of each face, from 1.
ABAQUS = {
    "line": ("DC1D2", "1 2"),
    "triangle": ("DC2D3", "12 23 31"),
    "quad": ("DC2D4", "12 23 34 41"),
    "tetra": ("DC3D4", "123 142 243 341"),
    "hexahedron": ("DC3D8", "1234 5876 1562 2673 3784 4851"),
    "wedge": ("DC3D6", "123 465 1452 2563 3641"),
    "pyramid": ("DC3D5", "1234 152 253 354 451"),
}
EXODUS = {
    "line": ("BAR2", "1 2"),
    "triangle": ("TRI3", "12 23 31"),
    "quad": ("QUAD4", "12 23 34 41"),
    "tetra": ("TETRA4", "124 234 143 132"),
    "hexahedron": ("HEX8", "1265 2376 3487 1584 1432 5678"),
    "wedge": ("WEDGE6", "1254 2365 1463 132 456"),
    "pyramid": ("PYRAMID5", "125 235 345 154 1432"),
}
FACE_TYPES = {1: "vertex", 2: "line", 3: "triangle", 4: "quad"}
CUBE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]])
CUTS = {  # of a square or a cube, whose centre is its vertex 8
    "line": ["01"],
    "triangle": ["012", "023"],
    "quad": ["0123"],
    "tetra": ["0126", "0236", "0376", "0746", "0456", "0516"],
    "hexahedron": ["01234567"],
    "wedge": ["012456", "023467"],
    "pyramid": ["03218", "45678", "01548", "12658", "23768", "04738"],
}


class Bar:
    """Its cells are shuffled, so that the layers interleave."""

    def __init__(self, kind):
        self.kind, self.dimension = kind, DIMENSIONS[kind]
        numbers, cells = {}, []
        for corner in itertools.product(range(4), range(2 if self.dimension > 1 else 1), [0]):
            places = np.vstack([CUBE, [0.5] * 3]) + corner
            for cut in CUTS[kind]:
                cells.append([numbers.setdefault(tuple(places[int(v)]), len(numbers)) for v in cut])
        self.points = np.array(list(numbers))[:, : self.dimension] * [0.5, 0.5, 1][: self.dimension]
        self.cells = np.random.default_rng(1).permutation(cells)
        self.centres = self.points[self.cells].mean(axis=1)
        self.is_soft = self.centres[:, 0] < 1
        self.layers = {"soft": np.flatnonzero(self.is_soft), "hard": np.flatnonzero(~self.is_soft)}
        self.ends = {name: np.flatnonzero(self.points[:, 0] == x) for name, x in [("left", 0), ("right", 2)]}

    def sides(self, points, table):
        """The cell, the side's number and the vertices of each face among these points."""
        return [
            (cell, side, face)
            for cell, vertices in enumerate(self.cells)
            for side, nodes in enumerate(table[self.kind][1].split(), start=1)
            if np.isin(face := [vertices[int(node) - 1] for node in nodes], points).all()
        ]

    def tagged(self, key, tags=(1, 2, 3, 4), **attributes):
        """With faces after the cells. The tags are those of soft, hard, left and right."""
        left, right = ([face for _, _, face in self.sides(end, EXODUS)] for end in self.ends.values())
        blocks = [(self.kind, self.cells), (FACE_TYPES[len(left[0])], np.array(left + right))]
        data = [np.where(self.is_soft, *tags[:2]), np.repeat(tags[2:], [len(left), len(right)])]
        points = np.pad(self.points, [(0, 0), (0, 3 - self.dimension)])
        return meshio.Mesh(points, blocks, cell_data={key: data}, **attributes)


def rows(numbers):
    return "".join(", ".join(map(str, row)) + "\n" for row in numbers)


def abaqus_mesh(bar):
    """Labels are neither dense nor from 1."""
    nodes = rows([10 + 2 * n, *point] for n, point in enumerate(bar.points.tolist()))
    elements = rows([101 + e, *(10 + 2 * vertices)] for e, vertices in enumerate(bar.cells))
    return f"*Node\n{nodes}*Element, type={ABAQUS[bar.kind][0]}, elset=all\n{elements}"


def abaqus_text(bar):
    """Its left end is a surface, and its right a node set."""
    text = "*Heading\n** A bar\n" + abaqus_mesh(bar)
    for name, cells in bar.layers.items():
        text += f"*Elset, elset={name}\n{rows([101 + cells])}"
    faces = rows([101 + cell, f"S{side}"] for cell, side, _ in bar.sides(bar.ends["left"], ABAQUS))
    return text + f"*Surface, name=left\n{faces}*Nset, nset=right\n{rows([10 + 2 * bar.ends['right']])}"


def write_exodus(path, points, blocks, side_sets=(), node_sets=()):
    """Each maps (ID, name) to, in turn: a type and its cells; cells and sides; points."""
    with netCDF4.Dataset(path, "w", format="NETCDF3_64BIT_OFFSET") as file:

        def put(name, values, kind="i4"):
            axes = [file.createDimension(f"{name}_{k}", n).name for k, n in enumerate(np.shape(values))]
            file.createVariable(name, kind, axes)[:] = values
            return file[name]

        for axis, column in zip("xyz", np.transpose(points), strict=False):
            put(f"coord{axis}", column, "f8")
        for kind, entries in [("eb", blocks), ("ss", side_sets), ("ns", node_sets)]:
            if entries:
                put(f"{kind}_prop1", [number for number, _ in entries])
                names = np.array([name.encode() for _, name in entries], "S33")
                put(f"{kind}_names", names.view("S1").reshape(-1, 33), "S1")
        for place, (kind, cells) in enumerate(blocks.values(), start=1):
            put(f"connect{place}", np.add(cells, 1)).elem_type = kind
        for place, (cells, sides) in enumerate(dict(side_sets).values(), start=1):
            put(f"elem_ss{place}", np.add(cells, 1))
            put(f"side_ss{place}", sides)
        for place, nodes in enumerate(dict(node_sets).values(), start=1):
            put(f"node_ns{place}", np.add(nodes, 1))


def write_exodus_bar(path, bar):
    """Its cells are by layer. Returns their order."""
    order = np.concatenate(list(bar.layers.values()))
    blocks = {
        (number, name): (EXODUS[bar.kind][0], bar.cells[cells])
        for number, (name, cells) in zip((20, 10), bar.layers.items(), strict=True)
    }
    cells, sides, _ = zip(*bar.sides(bar.ends["left"], EXODUS), strict=True)
    left = np.argsort(order)[list(cells)], sides
    write_exodus(path, bar.points, blocks, {(7, "left"): left}, {(7, "right"): bar.ends["right"]})
    return order


def write_med_bar(path, bar):
    """Its left end is a group of faces, and its right one of nodes. One family is in no group."""
    is_right = np.isin(np.arange(len(bar.points)), bar.ends["right"])
    mesh = bar.tagged("cell_tags", (-1, -2, -3, -4), point_data={"point_tags": is_right.astype(int)})
    mesh.cell_tags = {-1: ["soft", "all"], -2: ["all", "hard"], -3: ["left"]}
    mesh.point_tags = {1: ["right"]}
    mesh.write(path)
    with h5py.File(path, "r+") as file:
        file["FAS/mesh/ELEME"].create_group("F_2D_4").attrs["NUM"] = -4
