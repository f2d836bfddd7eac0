"""Loads bring their true heat, however small they are beside a cell or a step."""

import re
from math import erf, exp, pi, sqrt

import numpy as np
import pytest

from cases import DIFFUSE, box, gray, isothermal, mesh_file, silicon, slab
from meshing import DIMENSIONS, SOLIDS, jittered_mesh

PROMISED = 5e-3
SHAPES = [*DIMENSIONS, *SOLIDS]


def body(mesh, material=None, **more):
    """Cooled at one end."""
    return slab(mesh, material or gray(1), sides=DIFFUSE, boundaries={"xmin": isothermal(300)}) | more


def check(starbte, case):
    return starbte("check", starbte.save(case)).stdout


def powers(report, kind="source"):
    return [float(power) for power in re.findall(rf"^{kind} +[^:\n]+: (\S+) W", report, re.MULTILINE)]


def energies(report):
    return [float(energy) for energy in re.findall(r"(\S+) J\S* over the run", report)]


def spots(centre, radius):
    """Formulas of a spot in as many dimensions as its centre has, with their integrals."""
    n = len(centre)
    offsets = [f"({axis} - {at})" for axis, at in zip("xyz", centre, strict=False)]
    square = " + ".join(f"{offset}^2" for offset in offsets)
    ball = (2, pi, 4 * pi / 3)[n - 1] * radius**n
    products = " + ".join(f"{offset} * {offset}" for offset in offsets)
    return {
        f"{square} < {radius}^2": ball,
        " && ".join(f"abs{offset} < {radius}" for offset in offsets): (2 * radius) ** n,
        f"exp(-({square}) / {radius}^2)": (sqrt(pi) * radius) ** n,
        f"exp(-({products}) / (2 * {radius}^2))": (sqrt(2 * pi) * radius) ** n,
        f"max(0, 1 - sqrt({square}) / {radius})": ball / (n + 1),
    }


def unit_mesh(starbte, shape):
    """Three cells across."""
    return mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, 3))), DIMENSIONS.get(shape, 3)


@pytest.mark.parametrize("shape", SHAPES)
def test_spots_in_any_cell(starbte, shape):
    mesh, dimension = unit_mesh(starbte, shape)
    random = np.random.default_rng(SHAPES.index(shape))
    exact = {}
    for radius in (0.07, 1 / 60, 1e-4):
        exact |= spots(random.uniform(0.4, 0.6, dimension), radius)
    report = check(starbte, body(mesh, sources=[{"power_density": formula} for formula in exact]))
    assert powers(report) == pytest.approx(list(exact.values()), rel=PROMISED / 5, abs=0)


@pytest.mark.parametrize("shape", SHAPES)
def test_layers_and_waves_in_any_cell(starbte, shape):
    exact = {
        "exp(-x / 0.02)": 0.02,
        "0.97 < x": 0.03,
        "sin(12 * pi * x)^2": 0.5,
        "1 / (1 + exp((x - 0.3) / 1e-3))": 0.3,
        "1 / (1e-4 + (x - 0.5)^2)": 200 * np.arctan(50),
        "1 - tanh((x - 0.4) / 0.01)": 0.8,
        "sqrt(x)": 2 / 3,
        "x^9": 0.1,
    }
    case = body(unit_mesh(starbte, shape)[0], sources=[{"power_density": formula} for formula in exact])
    assert powers(check(starbte, case)) == pytest.approx(list(exact.values()), rel=PROMISED / 5)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("shape", ["triangle", "tetrahedron", "hexahedron"])
def test_spots_on_a_wall(starbte, shape, order):
    mesh, dimension = unit_mesh(starbte, shape)
    side = ("ymax", "zmax")[dimension - 2]
    for formula, power in spots([0.43, 0.58][: dimension - 1], 1 / 60).items():
        case = body(mesh, solver={"order": order})
        case["boundaries"][side] = {"type": "flux", "heat_flux": formula}
        assert powers(check(starbte, case), "flux") == pytest.approx([power], rel=PROMISED / 5)


@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("width", [1e-2, 1e-3, 1e-5])
def test_a_small_box_within_one_brick(starbte, dimension, width):
    """Its switches all leave the same error, whichever axis is halved."""
    starts = zip("xyz"[:dimension], (0.3, 0.6, 0.7), strict=False)
    formula = " && ".join(f"{at} < {axis} < {at + width}" for axis, at in starts)
    case = body(box(*[2] * dimension), sources=[{"power_density": formula}])
    assert powers(check(starbte, case)) == pytest.approx([width**dimension], rel=PROMISED)


def test_the_heat_does_not_depend_on_the_threads(starbte):
    case = body(box(100, 100), sources=[{"power_density": "(x - 0.5)^2 + (y - 0.5)^2 < 0.4^2"}])
    one, two = (starbte.solve(case | {"angles": {"polar": 1, "azimuthal": 1}}, cpus=cpus) for cpus in (1, 2))
    assert one["source_power"] == two["source_power"] == pytest.approx(0.16 * pi, rel=PROMISED)


def test_a_chained_comparison_heats_between_its_bounds(starbte):
    source = {"power_density": "80e-9 < x < 90e-9 ? 1e17 : 0"}
    result = starbte.solve(body(box(100, size=1e-7), silicon(4), sources=[source]))
    assert result["source_power"] == pytest.approx(1e9, rel=1e-12)
    assert result.heat_flow("xmin") == pytest.approx(1e9, rel=1e-6)


def test_the_heat_of_small_spots_leaves_by_the_sink(starbte):
    case = body(box(20, 20, size=1e-6), silicon(2), angles={"polar": 2, "azimuthal": 2})
    case["sources"] = [{"power_density": "abs(x - 525e-9) < 5e-9 && y > 990e-9 ? 1e19 : 0"}]
    case["boundaries"]["ymin"] = {"type": "flux", "heat_flux": "abs(x - 5e-7) < 5e-9 ? 1e10 : 0"}
    result = starbte.solve(case)
    assert result["source_power"] == pytest.approx(1000, rel=1e-6)
    assert result.heat_flow("ymin") == pytest.approx(-100, rel=1e-6)
    assert result.heat_flow("xmin") == pytest.approx(1100, rel=1e-6)


def test_a_spot_heats_where_it_lies_within_its_cell(starbte):
    """By Fourier's law, the far end rises by the power times the spot's distance from the sink."""
    source = {"power_density": "abs(x - 0.57) < 1e-3 ? 500 : 0"}
    result = starbte.solve(body(box(4), gray(3e-5), sources=[source], probes={"end": [1]}))
    assert (result.probes["end"] - 300) * 1e-5 == pytest.approx(0.57, rel=1e-3)


@pytest.mark.parametrize("height", [1, -1])
@pytest.mark.parametrize("dimension", [1, 2, 3])
def test_a_start_has_its_energy(starbte, dimension, height):
    formula, energy = next(iter(spots([0.5] * dimension, 0.01).items()))
    time = {"end": 1, "step": 1, "tolerance": "off", "initial_temperature": f"300 + {height} * ({formula})"}
    case = body(box(*[3] * dimension), boundaries={}, time=time, angles={"polar": 1, "azimuthal": 1})
    result = starbte.solve(case)
    assert result.cells["energy_temperature"].mean() - 300 == pytest.approx(height * energy, rel=PROMISED / 5)


def test_a_narrow_weight_reads_its_own_place(starbte):
    case = body(box(2, 2), time={"end": 1, "step": 1, "tolerance": "off", "initial_temperature": "300 + x"})
    case["probes"] = {"laser": {"boundary": "ymax", "weight": "exp(-((x - 0.37) / 1e-3)^2)"}}
    assert starbte.solve(case).curves["laser"][0] == pytest.approx(300.37, abs=1e-6)


def points_file(starbte, axes, field):
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
    values = field(*grid.T)
    np.savetxt(starbte.folder / "points.txt", np.column_stack([grid, values]))
    integral = values.reshape([len(axis) for axis in axes])
    for axis in axes:
        integral = np.tensordot(np.diff(axis), (integral[1:] + integral[:-1]) / 2, 1)
    return float(integral)


@pytest.mark.parametrize("shape", ["triangle", "quadrilateral", "tetrahedron"])
@pytest.mark.parametrize("kind", ["peak", "layer", "patch"])
def test_files_of_points(starbte, shape, kind):
    fine = np.linspace(0, 1, 151)
    axes, field, more = {
        "peak": ([fine, fine], lambda x, y: np.exp(-((x - 0.4) ** 2 + (y - 0.6) ** 2) / 0.02**2), {}),
        "layer": ([np.array([0, 0.54, 0.55, 0.56, 1]), fine[::150]], lambda x, y: 1.0 * (x == 0.55), {}),
        "patch": ([0.41 + fine[::30] / 30] * 2, lambda x, y: x + y, {"outside": 0}),
    }[kind]
    exact = points_file(starbte, axes, field)
    source = {"power_density": {"points": "points.txt"} | more}
    report = check(starbte, body(unit_mesh(starbte, shape)[0], sources=[source]))
    assert powers(report) == pytest.approx([exact], rel=PROMISED / 2)


PULSES = {
    "t >= 0.5 && t < 0.51": 0.01,
    "0.333 < t < 0.3330001": 1e-7,
    "t < 0.2": 0.2,
    "t < 1e-9": 1e-9,
    "1 + sin(2 * pi * t / 0.15)": 0.9,
    "exp(-((t - 0.52) / 0.004)^2)": 0.004 * sqrt(pi),
    "t - 0.1 * rint(t / 0.1 - 0.5) < 0.003": 9 * 0.003,
}


@pytest.mark.parametrize("tolerance", ["auto", "off"])
@pytest.mark.parametrize("pulse", PULSES)
def test_a_pulse_brings_its_energy(starbte, pulse, tolerance):
    """As a modulation, within a density and within a wall's flux. None of it leaves."""
    case = body(
        box(3), gray(0.1), angles={"polar": 1}, time={"end": 0.9, "step": 0.15, "tolerance": tolerance}
    )
    case["boundaries"] = {"xmax": {"type": "flux", "heat_flux": f"4e6 * ({pulse})"}}
    case["sources"] = [
        {"power_density": "abs(x - 0.4) < 0.01 ? 5e7 : 0", "modulation": pulse},
        {"power_density": f"4e6 * x * ({pulse})"},
    ]
    exact = 1e6 * PULSES[pulse]
    assert energies(check(starbte, case)) == pytest.approx([exact, 2 * exact, 4 * exact], rel=PROMISED / 5)
    result = starbte.solve(case)
    expected = {"supplied": 3 * exact, "escaped": -4 * exact, "stored": 7 * exact}
    assert result["time"]["energy"] == pytest.approx(expected, rel=PROMISED / 5)
    np.testing.assert_allclose(result.curves["time"], np.linspace(0, 0.9, 7), rtol=1e-14)


def test_a_small_spot_that_moves_and_fades(starbte):
    source = {"power_density": "(x - 0.2 - 0.6 * t)^2 + (y - 0.5)^2 < 0.02^2", "modulation": "exp(-t)"}
    case = body(box(3, 3), sources=[source], time={"end": 1, "step": 0.5, "tolerance": "off"})
    supplied = starbte.solve(case)["time"]["energy"]["supplied"]
    assert supplied == pytest.approx(pi * 0.02**2 * (1 - exp(-1)), rel=PROMISED / 5)


def test_check_lists_every_load(starbte):
    case = body(box(4, 4), time={"end": 2, "step": 1, "initial_temperature": "300 + (x > 0.75)"})
    case["boundaries"]["ymax"] = {"type": "flux", "heat_flux": "3 * exp(-x^2)"}
    case["sources"] = [{"region": "domain", "power_density": 5}, {"power_density": 2, "modulation": "t"}]
    report = check(starbte, case)
    flux = 1.5 * sqrt(pi) * erf(1)
    assert "source      0, in domain: 5 W/m, and 10 J/m over the run\n" in report
    assert "source      1: 0 W/m at time 0, and 4 J/m over the run\n" in report
    assert powers(report, "flux") == pytest.approx([flux], rel=1e-5)
    assert "start       300 to 301 K, and 0.25 J/m more than at the coldest\n" in report


@pytest.mark.parametrize("formula", ["1 / x", "1 / (x - 0.4)^2", "abs(x - 0.4) < 1e-12", "abs(x - y) < 1e-7"])
def test_what_cannot_be_resolved_is_refused_by_name(starbte, formula):
    message = starbte.reject(body(box(3, 3), sources=[{"power_density": 1}, {"power_density": formula}]))
    lines = (starbte.folder / "case.yaml").read_text().splitlines()
    assert (
        formula
        in lines[int(re.search(r"case\.yaml:(\d+): power_density cannot be resolved", message)[1]) - 1]
    )


@pytest.mark.parametrize(
    "shape", ["triangle", "quadrilateral", pytest.param("tetrahedron", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("formula", ["1 / x", "1 / (1 - x)^2", "1 / (x - 0.33)", "1 / abs(x - 0.5)"])
def test_a_pole_is_refused_in_skewed_cells_too(starbte, shape, formula):
    case = body(unit_mesh(starbte, shape)[0], sources=[{"power_density": formula}])
    assert "power_density cannot be resolved near" in starbte.reject(case)


@pytest.mark.parametrize("shape", ["segment", "triangle", "quadrilateral"])
def test_a_singularity_with_an_integral_brings_it(starbte, shape):
    exact = {
        "1 / sqrt(x)": 2,
        "-log(abs(x - 0.3))": 1 - 0.3 * np.log(0.3) - 0.7 * np.log(0.7),
        "sin(2 * (x - 0.3)) / sin(x - 0.3)": 2 * (np.sin(0.7) + np.sin(0.3)),
    }
    case = body(unit_mesh(starbte, shape)[0], sources=[{"power_density": formula} for formula in exact])
    assert powers(check(starbte, case)) == pytest.approx(list(exact.values()), rel=PROMISED)


def test_a_spot_beside_the_mesh_draws_a_warning(starbte):
    case = body(box(3, size=1e-7), silicon(2), sources=[{"power_density": "40 < x < 60"}])
    assert "is 0 wherever it acts" in starbte("check", starbte.save(case)).stderr


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("0 < x > 1", "ambiguous chain"),
        ("x < 1 == y < 1", "ambiguous chain"),
        ("x = 1", "lone '='"),
        ("1,5 * x", "stray comma"),
        ("2 x", "at 'x', it lacks an operator"),
        ("x ** 2", "a power is written with '^'"),
        ("sin(x", "at its end, it lacks a ')'"),
        ("x)", "lacks a '('"),
        ("x ? 1", "lacks the ':'"),
        ("atan2(x)", "lacks an argument"),
        ("3 * r", "at 'r', it has an unknown name"),
        pytest.param("(" * 5000 + "x", "nested too deeply", id="deep"),
        pytest.param("x" + "+x" * 9000, "too many terms", id="long"),
        pytest.param("0<(" * 30 + "x" + ")<1" * 30, "too many terms", id="doubling"),
    ],
)
def test_bad_formulas(starbte, formula, cause):
    assert cause in starbte.reject(body(box(2), sources=[{"power_density": formula}]))
