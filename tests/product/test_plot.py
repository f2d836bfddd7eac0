"""What `starbte plot` draws, and what it refuses."""

import json
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

pytest.importorskip("matplotlib", minversion="3.6")

import plotting
from plotting import assert_refused, picture, pixels

import devices
from cases import BANDS, box, grating, gray, isothermal, mesh_file, slab
from devices import film, porous_cell, stack
from harness import TIGHT, Starbte
from meshing import CORNERS, DIMENSIONS, SOLIDS, jittered_mesh
from starbte import Notice
from starbte.pictures.basis import Interpolant
from starbte.pictures.cuts import Line, Plane, most_telling_plane, profile, section
from starbte.pictures.mesh import Mesh, measures
from starbte.pictures.options import Options
from starbte.pictures.selection import draw_result
from starbte.pictures.solution import solution_of

pytestmark = pytest.mark.slow
plot, styled = plotting.plot, plotting.styled  # fixtures

# With one direction in each octant, a slab has two streams at this cosine, and a linear temperature.
TWO_STREAMS, COSINE = {"angles": {"polar": 1, "azimuthal": 1}}, np.sqrt(3 / 8)
GRADIENT = np.array([1, -2, 0.5])


@pytest.fixture(scope="module")
def solved_pore(tmp_path_factory):
    starbte = Starbte(tmp_path_factory.mktemp("pore"))
    return starbte.solve(porous_cell(starbte, "hexahedron", 4, gray(1e-7), 1e-7) | TWO_STREAMS).folder


@pytest.fixture
def pore(solved_pore, tmp_path):
    """The results of a cube of 100 nm, whose core from 25 to 75 nm is empty."""
    return shutil.copytree(solved_pore, tmp_path / "pore")


def edit_summary(folder, edit):
    summary = json.loads((folder / "summary.json").read_text())
    edit(summary)
    (folder / "summary.json").write_text(json.dumps(summary))


@pytest.mark.parametrize("shape", [*DIMENSIONS, *SOLIDS])
def test_cuts_and_profiles_of_a_linear_field_are_exact(starbte, shape):
    """In the Fourier limit the temperature is the walls' linear function. The cells are warped."""
    dimension = DIMENSIONS.get(shape, 3)
    gradient = GRADIENT[:dimension]
    case = {
        "mesh": mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, 2))),
        "materials": {"solid": gray(1e-7)},
        "default_boundary": isothermal("9 + x - 2*y + z/2"),
    }
    field = solution_of(starbte.solve(case | TWO_STREAMS)).field

    oblique, diagonal = [[0.1, 0.9, 0.2], [0.8, 0.3, 1]], [[1, 1, 1], [0, 0, 0]]
    along_an_edge, along_a_wall = [[0, 1, 1], [1, 1, 1]], [[0, 0, 0.5], [1, 0, 0.5]]
    for start, end in np.array([oblique, diagonal, along_an_edge, along_a_wall])[..., :dimension]:
        along = profile(field, Line(start, end))
        assert np.diff(along.share)[::2].sum() == pytest.approx(1), "no gap, and no piece twice"
        assert along.temperature == pytest.approx(
            9 + (start + np.outer(along.share, end - start)) @ gradient, abs=1e-4
        )

    for plane in [Plane(0, 0), Plane(0, 0.3), Plane(1, 0.5), Plane(2, 0.5), Plane(2, 1)] * (dimension == 3):
        cut = section(field, plane)
        corners = cut.points[cut.simplices]
        assert corners[..., plane.axis] == pytest.approx(plane.position)
        assert measures(corners[..., plane.axes]).sum() / 2 == pytest.approx(1)
        assert cut.temperature == pytest.approx(9 + corners @ gradient, abs=1e-4)


def hot_corner(mesh):
    return TWO_STREAMS | {
        "mesh": mesh,
        "materials": {"solid": gray(0.1)},
        "default_boundary": isothermal(0),
        "sources": [{"power_density": "x < 1/3 && y < 1/3 && z < 1/3"}],
    }


@pytest.mark.parametrize("shape", ["hexahedron", *SOLIDS])
def test_a_profile_is_continuous_across_faces_that_are_not_flat(starbte, shape):
    mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, 3)))
    field = solution_of(starbte.solve(hot_corner(mesh))).field
    for start, end in np.random.default_rng(1).random((10, 2, 3)):
        jumps = np.diff(profile(field, Line(0.4 * start, end)).temperature)[1::2]
        assert abs(jumps).max() < 1e-6 * np.ptp(field.temperature)


@pytest.mark.parametrize("cells", [(3, 3), (3, 3, 3)], ids=["quadrilaterals", "hexahedra"])
def test_a_profile_past_a_hot_spot_follows_the_cells_own_functions(starbte, cells):
    result, dimension = starbte.solve(hot_corner(box(*cells))), len(cells)
    at_points = result.fields.point_data["temperature"]
    start, end = np.array([[0, 0.6, 0.1], [0.7, 0, 0.5]])[:, :dimension]
    along = profile(solution_of(result).field, Line(start, end))

    share = np.linspace(0, 1, 97)  # also between the drawn points
    places = start + np.outer(share, end - start)
    hats = (1 - 3 * abs(places[:, None] - result.points[:, :dimension])).clip(0).prod(axis=2)
    drawn = np.interp(share, along.share, along.temperature)
    assert drawn == pytest.approx(hats @ at_points, abs=1e-4 * np.ptp(at_points))


@pytest.mark.parametrize(
    ("number", "corners", "function"),
    [
        (9, CORNERS[2], lambda x, y: x * y),
        (12, CORNERS[3], lambda x, y, z: x * y * z + y * z),
        (13, [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (0, 1, 1)], lambda x, y, z: (x - y) * z),
        (14, [*CORNERS[3][:4], (0, 0, 1)], lambda x, y, z: z + x * y / np.maximum(1 - z, 1e-99)),
    ],
    ids=["quadrilateral", "hexahedron", "prism", "pyramid"],
)
def test_a_warped_and_flat_cell_has_the_functions_of_its_reference(number, corners, function):
    """The warp is itself such a function. The corners are among the places, for a pyramid's apex."""
    corners, random = np.array(corners, float), np.random.default_rng(1)
    n_corners, dimension = corners.shape
    places = np.vstack([corners, random.dirichlet(np.full(n_corners, 0.3), 200) @ corners])
    expected = function(*places.T)
    warped = (places + 0.3 * expected[:, None]) * [1e-6, 1e-10, 1e-6][:dimension]
    mesh = Mesh(warped[:n_corners], np.arange(n_corners), np.array([n_corners]), np.array([number]))
    found = Interpolant(mesh, expected[:n_corners]).at(np.zeros(len(places), int), warped)
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("shape", DIMENSIONS)
def test_the_jump_at_an_interface_stays_sharp(starbte, shape):
    """The interface emits one value into both layers, so they are two slabs in series."""
    paths = np.array([0.2, 0.05])
    case = stack(starbte, shape, 4, map(gray, paths.tolist()), 1) | {"default_boundary": {"type": "specular"}}
    if shape == "segment":  # its one polar angle is about x
        case, cosine = case | {"angles": {"polar": 1}}, 0.5
    else:
        case, cosine = case | TWO_STREAMS, COSINE
    field = solution_of(starbte.solve(case, *TIGHT)).field

    resistances = 0.5 / (paths * cosine)  # in units of the jump at a wall
    jump = 1 / (resistances.sum() + 4)
    x = field.points[field.simplices, 0]
    first = 1 - jump * (1 + 2 * x * resistances[0])
    second = jump * (1 + 2 * (1 - x) * resistances[1])
    assert field.temperature == pytest.approx(
        np.where(x.mean(axis=1, keepdims=True) < 0.5, first, second), abs=1e-6
    )


def test_the_map_of_a_thin_film_is_stretched_and_exact(starbte):
    result = starbte.solve(film(gray(1e-8), 1e-8, cells=(2, 4), period=1000) | TWO_STREAMS)
    figure = picture(result.folder, "temperature")
    axes = figure.axes[0]
    x, _, temperature = pixels(axes)
    np.testing.assert_allclose(temperature, 300.5 - x / 10, rtol=0, atol=1e-4)
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("x (µm)", "y (nm)")
    assert axes.get_box_aspect() > 0.3
    assert "y is stretched 333 times" in figure.texts[0].get_text()
    steps = np.concatenate([np.diff(piece, axis=0) for piece in axes.collections[-1].get_segments()])
    assert (steps[:, 0] >= 0).all(), "heat flows from hot to cold"
    assert abs(steps[:, 1]).max() < 1e-3


@pytest.mark.parametrize(("z", "has_hole"), [(40e-9, True), (50e-9, True), (25e-9, False), (75e-9, False)])
def test_a_hole_stays_empty(pore, z, has_hole):
    """A plane along the pore's floor or ceiling shows it."""
    x, y, temperature = pixels(picture(pore, "temperature", slices=[f"z={z}"]).axes[0])
    assert np.array_equal(np.isnan(temperature), has_hole & (abs(x - 50) < 25) & (abs(y - 50) < 25))


def test_a_profile_breaks_at_a_hole(pore):
    (curve,) = picture(pore, "profiles", lines=["1e-8,4e-8,6e-8:1e-7,4e-8,6e-8"]).axes[0].lines
    x = curve.get_xdata()
    (gap,) = np.flatnonzero(np.isnan(x))
    assert x[[0, gap - 1, gap + 1, -1]] == pytest.approx([10, 25, 75, 100])


@pytest.mark.parametrize("thin_axis", [0, 1, 2])
def test_the_default_plane_shows_the_broad_side_of_the_hottest_cell(starbte, thin_axis):
    size = np.where(np.arange(3) == thin_axis, 0.1, 1)
    along = "xyz"[thin_axis - 1]
    case = {
        "mesh": box(3, 3, 3, size=size.tolist()),
        "materials": {"solid": gray(0.1)},
        "boundaries": {f"{along}min": isothermal(0)},
        "default_boundary": {"type": "diffuse"},
        "sources": [{"power_density": f"x > {0.7 * size[0]} && y > {0.7 * size[1]} && z > {0.7 * size[2]}"}],
    }
    result = solution_of(starbte.solve(case | TWO_STREAMS))
    assert result.hottest == pytest.approx(5 / 6 * size)
    assert most_telling_plane(result.field, result.hottest) == Plane(thin_axis, pytest.approx(0.5 / 6))


def test_fourier_shares_the_scale_and_is_dashed(starbte):
    case, diffusive = (slab(box(3, 1), gray(kn), hot=301, cold=300) | TWO_STREAMS for kn in (1, 1e-7))
    result = starbte.solve(case)
    other = starbte.solve(diffusive).folder.rename(result.folder / "fourier")
    posed = result["case"] | {"solver": result["case"]["solver"] | {"equation": "fourier"}}
    edit_summary(other, lambda summary: summary.update(case=posed))
    figures = dict(draw_result(result, Options()))
    panels = figures["temperature"].axes[:2]
    assert panels[1].get_title("left") == "Fourier: 300.00 to 301.00 K"
    assert [axes.images[0].get_clim() for axes in panels] == [pytest.approx((300, 301), abs=1e-9)] * 2
    solid, dashed = figures["profiles"].axes[0].lines
    assert (solid.get_linestyle(), dashed.get_linestyle()) == ("-", "--")
    assert solid.get_ydata()[0] == pytest.approx(301 - COSINE / (1 + 2 * COSINE), abs=1e-6)
    assert dashed.get_ydata()[0] == pytest.approx(301, abs=1e-4)

    edit_summary(other, lambda summary: summary["case"]["boundaries"]["xmin"].update(temperature=302))
    with pytest.warns(Notice, match="fourier is left out"):
        assert len(picture(result.folder, "profiles").axes[0].lines) == 1


def test_probes_keep_their_names(starbte, plot):
    names = ["_first", r"$\nosuch$ <&>", 'a,"b"', "x_energy"]
    case = grating(gray(1e-9), 1e-9, 3e-12, 3, cells=4, polar=1)
    result = starbte.solve(case | {"probes": {name: [index * 1e-10] for index, name in enumerate(names)}})
    axes = picture(result.folder, "probes").axes[0]
    assert axes.get_xlabel() == "Time (ps)"
    for curve, name in zip(axes.lines, result.probes, strict=True):
        assert curve.get_xdata() == pytest.approx([0, 1, 2, 3])
        assert np.array_equal(curve.get_ydata(), result.curves[name])

    printed = plot(result.folder, "--format=svg", f"--output={starbte.folder / 'new/folder'}")
    paths = [starbte.folder / f"new/folder/{name}.svg" for name in ("temperature", "convergence", "probes")]
    assert printed.out.splitlines() == list(map(str, paths))
    assert printed.err == ""
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    texts = [
        comment.text.strip() for comment in ElementTree.parse(paths[2], parser).iter(ElementTree.Comment)
    ]
    assert {"_first", r"$\nosuch$ &lt;&amp;&gt;", 'a,"b"', "x_energy"} <= set(texts)


def solve_grating(starbte, tolerance):
    return starbte.solve(grating(gray(1), 1, 2, 2, cells=4, polar=1, tolerance=tolerance))


def test_reporting_intervals_are_not_called_steps(starbte):
    result = solve_grating(starbte, "auto")
    n_steps = result["time"]["steps"]
    assert n_steps > len(result.convergence["time"]) == 2
    residuals, sweeps = picture(result.folder, "convergence").axes
    assert residuals.get_title("left") == f"Converged after {result['sweeps']:,} sweeps in {n_steps} steps"
    assert sweeps.get_ylabel() == "Sweeps between reported times"
    assert sweeps.lines[0].get_ydata()[::2].sum() == result["sweeps"]


def test_the_pilots_sweeps_are_not_those_of_the_first_step(starbte):
    case = grating(gray(0.1), 1, 2, 4, cells=4, polar=1)
    chosen = starbte.solve(case | {"angles": "auto"})
    fixed = starbte.solve(case | {"angles": {"polar": chosen["angles"]["polar"]}})
    (title, sweeps), (_, expected) = (
        (axes[0].get_title("left"), axes[1].lines[0].get_ydata())
        for axes in (picture(result.folder, "convergence").axes for result in (chosen, fixed))
    )
    assert np.array_equal(sweeps, expected)
    assert title.endswith(f"with {chosen['sweeps'] - fixed['sweeps']:,} before the first")


def test_new_angles_are_marked(starbte):
    """The first rung is solved as if its angles were fixed."""
    case = slab(box(8), gray(1))
    chosen, fixed = (starbte.solve(case | {"angles": angles}) for angles in ("auto", {"polar": 4}))

    def marks(result):
        lines = picture(result.folder, "convergence").axes[0].lines
        return [line.get_xdata()[0] for line in lines if line.get_label().endswith("New angles")]

    assert marks(chosen)[0] == fixed["sweeps"] + 0.5
    assert marks(fixed) == []


@pytest.mark.parametrize("tolerance", ["off", 0.01])
def test_steps_are_drawn_if_each_is_reported(starbte, tolerance):
    result = solve_grating(starbte, tolerance)
    _, sweeps, steps = picture(result.folder, "convergence").axes
    assert sweeps.get_ylabel() == "Sweeps a step"
    assert steps.get_ylabel().startswith("Step (")
    assert len(steps.lines[0].get_ydata()) == 2 * result["time"]["steps"]


def test_free_paths_accumulate_in_their_order(pore):
    velocity, lifetime, capacity = BANDS.T
    bulk = capacity * velocity**2 * lifetime / (capacity * velocity**2 @ lifetime)
    lists = {"mean_free_path": velocity * lifetime, "heat_share": [0.4, 0.3, 0.2, 0.1], "bulk_share": bulk}
    shuffled = {key: [values[2], 0, values[0], values[3], values[1]] for key, values in lists.items()}
    edit_summary(pore, lambda summary: summary.update(bands={"solid": shuffled}))
    in_bulk, in_body, _ = picture(pore, "free-paths").axes[1].lines
    assert in_body.get_xdata()[1:-1] == pytest.approx(velocity * lifetime)
    assert in_body.get_ydata() == pytest.approx([0, 0.4, 0.7, 0.9, 1, 1])
    assert in_bulk.get_ydata()[1:-1] == pytest.approx(bulk.cumsum())


def test_the_pictures_of_a_steady_run(pore, plot):
    printed = plot(pore)
    names = "temperature", "profiles", "convergence", "free-paths"
    paths = [pore / f"pictures/{name}.png" for name in names]
    assert printed.out.splitlines() == list(map(str, paths))
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in paths)
    assert printed.err == ""


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--slice=z=50", "fields.vtu, which spans x 0 to 1e-07 m"),
        ("--slice=z=nan", "outside the mesh"),
        ("--slice=w=0", "expected an axis"),
        ("--line=0,0,0:100,0,0", "outside the mesh"),
        ("--line=4e-8,4e-8,4e-8:6e-8,6e-8,5e-8", "outside the mesh"),
        ("--line=0,0:1e-7,0", "expected X,Y,Z:X,Y,Z"),
        ("--line=0,0,0:0,0,0", "the same point"),
        ("--zoom=near", "expected auto, none, or X0,X1,Y0,Y1"),
        ("--zoom=0,1e-8,0", "expected auto, none, or X0,X1,Y0,Y1"),
        ("--zoom=0,0,1e-8,1e-8", "no area"),
        ("--zoom=10,20,10,20", "outside the mesh"),
        ("--zoom=0,nan,0,1e-8", "outside the mesh"),
        ("--zoom=0,100,0,100", "holds the whole mesh"),
        ("--measured=points.csv", "needs a study, or a transient run with probes"),
        ("--output=summary.json/below", "cannot write summary.json/below"),
    ],
)
def test_a_bad_option(pore, plot, monkeypatch, option, cause):
    monkeypatch.chdir(pore)
    assert_refused(plot, pore, option, saying=cause)
    assert not (pore / "pictures").exists()


@pytest.mark.parametrize("name", ["summary.json", "convergence.csv", "fields.vtu"])
def test_a_damaged_or_missing_file(pore, plot, name):
    whole = (pore / name).read_bytes()
    for damaged in (b"", whole[:40], b"\xff\xfe\x00" + whole, b"[]", whole.replace(b"AAAA", b"", 1)[1:]):
        (pore / name).write_bytes(damaged)
        assert_refused(plot, pore, saying=f"{name} is damaged")
    (pore / name).unlink()
    assert_refused(plot, pore, saying=f"{name}: No such file")


def test_a_missing_folder(tmp_path, plot):
    assert_refused(plot, tmp_path / "absent", saying="absent: no such folder")


def test_missing_modules(tmp_path, plot, monkeypatch):
    monkeypatch.delitem(sys.modules, "starbte.pictures.selection")
    monkeypatch.setitem(sys.modules, "numpy", None)
    assert "install python3-matplotlib" in plot(tmp_path, status=1).err


@pytest.mark.parametrize("cells", [(6,), (4, 3)], ids=["film", "wire"])
def test_a_gradient_shows_its_heat_flux(starbte, plot, cells):
    """Between mirrors it is k G everywhere. The next run takes its picture away."""
    case = devices.section(box(*cells), gray(0.3), 1, gradient=[0, 0, -20])
    folder = starbte.solve(case).folder
    assert [Path(line).stem for line in plot(folder).out.split()] == [
        "heat-flux",
        "convergence",
        "free-paths",
    ]
    axes = picture(folder, "heat-flux").axes[0]
    drawn = axes.lines[0].get_ydata() if len(cells) == 1 else axes.images[0].get_array().compressed()
    np.testing.assert_allclose(drawn, 2, rtol=1e-6)
    starbte("run", "case.yaml", "-o", folder, "--gpus", 0)
    assert not (folder / "pictures").exists()


def pulse(starbte, **time):
    """Heat enters a slab for 1 ps, and has left it after some nanoseconds."""
    case = {
        "mesh": box(20, size=1e-7),
        "materials": {"solid": {"conductivity": 100, "heat_capacity": 2e6}},
        "boundaries": {"xmin": {"type": "flux", "power": "t < 1e-12 ? 1e13 : 0"}, "xmax": isothermal(300)},
        "probes": {"surface": [0]},
        "time": time,
    }
    return starbte.solve(case).folder


def test_an_early_decay_gets_logarithmic_time(starbte):
    folder = pulse(starbte, end=1e-7, tolerance="auto")
    (axes,) = picture(folder, "probes").axes
    *_, steps = picture(folder, "convergence").axes
    assert axes.get_xscale() == steps.get_xscale() == steps.get_yscale() == "log"
    assert steps.get_ylim()[0] > 0
    assert axes.lines[0].get_linestyle() == axes.get_legend().get_lines()[0].get_linestyle()
    assert picture(folder, "probes", zoom="none").axes[0].get_xscale() == "linear"


@pytest.mark.parametrize(
    "time", [{"end": 2e-12, "tolerance": "auto"}, {"end": 1e-7, "step": 1e-8}], ids=["late", "unresolved"]
)
def test_other_histories_keep_linear_time(starbte, time):
    assert picture(pulse(starbte, **time), "probes").axes[0].get_xscale() == "linear"


@pytest.mark.parametrize("zoom", ["0,0.5", "0,0.5,0,1"])
def test_a_zoom_in_1d_names_the_line_to_use(starbte, plot, zoom):
    folder = starbte.solve(slab(box(4), {"conductivity": 1})).folder
    assert_refused(plot, folder, f"--zoom={zoom}", saying="is 1D: for a part of it, use --line 0:0.5")
    assert "profiles.png" in plot(folder, "--line=0:0.5").out
