"""Time stepping, against exact gratings, steady answers and closed forms."""

import re

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from cases import (
    BANDS,
    DIFFUSE,
    PUBLISHED,
    SPECULAR,
    box,
    every_feature,
    exact_profile,
    grating,
    gray,
    isothermal,
    mesh_file,
    silicon,
    slab,
    switched_on,
    table_text,
    thin_case,
)
from devices import SMALL_DEVICES, small_device
from harness import TIGHT, assert_agree, mpirun
from meshing import DIMENSIONS, jittered_mesh

COLUMNS = {"T_lattice": "crest", "T_energy": "crest_energy"}


def grating_error(starbte, material, period, parameters, quantities, n_steps=100, **time):
    """Half a period between mirrors is the same grating, and cheaper."""
    case = grating(material, period, max(exact_profile("grating", parameters)), n_steps, **time)
    half = {"mesh": box(50, size=period / 2), "boundaries": {}, "default_boundary": SPECULAR}
    result = starbte.solve(case | half)
    assert result["energy_imbalance"] < 1e-10
    assert result["time"]["steps"] <= 200
    errors = []
    for quantity in quantities:
        curve = CubicSpline(result.curves["time"], result.curves[COLUMNS[quantity]])
        errors += [
            curve(time) - value for time, value in exact_profile("grating", parameters, quantity).items()
        ]
    print(f"{parameters}: {max(map(abs, errors)):.1e}, {result['time']}")
    return max(map(abs, errors))


@pytest.mark.slow
@pytest.mark.parametrize("knudsen", [0.01, 0.1, 1, 10])
def test_gray_grating(starbte, knudsen):
    assert grating_error(starbte, gray(knudsen), 1, f"gray;Kn={knudsen}", ["T_lattice"]) < 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("period", [1e-8, 1e-7, 1e-6, 1e-5, 1e-4])
def test_silicon_grating(starbte, si_15, period):
    assert grating_error(starbte, si_15, period, f"Si_15;H={period:g}", COLUMNS) < 1e-3


@pytest.mark.slow
def test_halving_the_step_quarters_the_error(starbte):
    time = 0.24
    expected = exact_profile("grating", "gray;Kn=1")[time]
    errors = [
        starbte.solve(grating(gray(1), 1, time, n_steps, cells=1500, polar=6)).curves["crest"][-1] - expected
        for n_steps in (2, 4, 8)
    ]
    assert np.divide(errors[:-1], errors[1:]) == pytest.approx(4, rel=0.1)


@pytest.mark.parametrize("knudsen", [0.01, pytest.param(1, marks=pytest.mark.slow)])
def test_error_control_keeps_its_tolerance(starbte, knudsen):
    assert (
        grating_error(starbte, gray(knudsen), 1, f"gray;Kn={knudsen}", ["T_lattice"], 1, tolerance=1e-3)
        < 1e-3
    )


def test_error_control_undoes_a_step_that_meets_a_pulse(starbte):
    """The body is uniform, so its energy is the pulse's integral."""
    case = slab(box(2), gray(1), sides=SPECULAR, boundaries={}, probes={"middle": [0.5]})
    case["sources"] = [{"power_density": "exp(-((t - 5) / 0.5)^2)"}]
    case["time"] = {"end": 10, "step": 2, "tolerance": 1e-3}
    result = starbte.solve(case | {"output": {"interval": 2.5}})
    assert result["time"]["rejected_steps"] > 0
    assert result.curves["middle_energy"][-1] - 300 == pytest.approx(0.5 * np.sqrt(np.pi), abs=1e-3)
    assert list(result.frames) == [0, 2.5, 5, 7.5, 10]
    assert result["energy_imbalance"] < 1e-8


def irregular(starbte, shape, order=2):
    dimension = DIMENSIONS[shape]
    mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, (10, 4, 2)[dimension - 1])), 1e-6)
    return every_feature(mesh, dimension, {"table": starbte.write("bands.txt", table_text())}, order)


def assert_settles(starbte, case, start, n_steps=6):
    """Steps are a million times the shortest relaxation time."""
    step = 1e6 * float(BANDS[:, 1].min())
    result = starbte.solve(switched_on(case, n_steps * step, n_steps, start), *TIGHT)
    steady = starbte.solve(case, *TIGHT)
    span = np.ptp(steady.cells["temperature"])
    level = result["temperature"]["mean"] - steady["temperature"]["mean"] if "periodic" in str(case) else 0
    print(result["time"], result["energy_imbalance"], steady["sweeps"])
    assert abs(result.cells["temperature"] - level - steady.cells["temperature"]).max() < 2e-8 * span
    np.testing.assert_allclose(
        result.cells["heat_flux"], steady.cells["heat_flux"], atol=5e-8 * abs(steady.cells["heat_flux"]).max()
    )
    assert result["energy_imbalance"] < 5e-10


@pytest.mark.parametrize(("shape", "order"), [("segment", 2), ("mixed", 2), ("mixed", 1), ("tetrahedron", 2)])
def test_long_steps_reach_the_steady_answer(starbte, shape, order):
    assert_settles(starbte, irregular(starbte, shape, order), start=290)


@pytest.mark.parametrize("name", ["film", "superlattice", "transmission", "sheet"])
def test_periods_and_interfaces_settle(starbte, name):
    assert_settles(starbte, small_device(starbte, name), start=0)


@pytest.mark.parametrize("walls", [{}, {"xmin": isothermal(300)}], ids=["insulated", "cooled"])
def test_long_steps_balance_where_no_heat_flows_through(starbte, walls):
    """Only the start's energy is there to compare the walls' heat with."""
    case = slab(box(6, 4, size=1e-7), silicon(3), boundaries=walls, sides=DIFFUSE, angles={"polar": 2})
    result = starbte.solve(switched_on(case, 1e-3, 8, start="300 + 1e7 * x"))
    assert result["energy_imbalance"] < 1e-7
    assert walls or result["time"]["energy"]["escaped"] == 0
    assert result.cells["temperature"] == pytest.approx(300 if walls else 300.5, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "step"),
    [("hexahedron", 1e-14), ("hexahedron", 1e-9), ("inclusion", 1e-11), ("inclusion", 1e-9)],
)
def test_energy_balances_at_any_step(starbte, name, step):
    case = small_device(starbte, name) if name in SMALL_DEVICES else irregular(starbte, name)
    result = starbte.solve(switched_on(case, 3 * step, start="300 + cos(1e7 * x)"))
    assert result["energy_imbalance"] < 1e-7
    assert result["time"]["sweeps_per_step"] < 2.2 * starbte.solve(case)["sweeps"]


def test_a_pulse_delivers_its_energy(starbte):
    """It ends with a step, and leaves by no wall."""
    case = slab(
        box(6, 3), gray(0.1), boundaries={"ymax": {"type": "flux", "heat_flux": "t < 0.3 ? 2 * x : 0"}}
    )
    case["sources"] = [
        {"power_density": "2 * y", "modulation": "t >= 0.1 && t < 0.2 ? 5 : 0"},
        {"power_density": "t"},
    ]
    result = starbte.solve(case | {"time": {"end": 1, "step": 0.1}})
    energy = result["time"]["energy"]
    assert energy == pytest.approx({"supplied": 0.5 + 0.5, "escaped": -0.3, "stored": 1.3}, rel=1e-7)
    assert result.cells["energy_temperature"].mean() == pytest.approx(301.3, abs=1e-6)
    assert result["source_power"] == pytest.approx(1)


@pytest.mark.slow
def test_a_wall_that_oscillates_sends_a_damped_wave(starbte):
    """In the diffusive limit, with diffusivity 1: T = exp(-x) sin(2 t - x)."""
    solid = {"gray": {"velocity": 3e4, "relaxation_time": 1e-8 / 3, "heat_capacity": 1}}
    case = slab(box(80, size=10), solid, hot="sin(2 * t)", angles={"polar": 2}, probes={"inside": [1]})
    curves = starbte.solve(
        case | {"time": {"end": 3, "step": 0.03, "initial_temperature": "-exp(-x) * sin(x)"}}
    ).curves
    np.testing.assert_allclose(curves["inside"], np.exp(-1) * np.sin(2 * curves["time"] - 1), atol=1e-3)


def test_probes_and_frames(starbte):
    case = slab(box(8, 2), gray(1), boundaries={}, sides=DIFFUSE, output={"interval": 0.2})
    case["probes"] = {
        'point, "a"': [0.25, 0.5],
        "top": {"boundary": "ymax"},
        "laser": {"boundary": "ymax", "weight": "x"},
        "two": {"boundary": ["xmin", "ymax", "xmin"]},
    }
    result = starbte.solve(case | {"time": {"end": 0.45, "step": 0.1, "initial_temperature": "300 + x + y"}})
    assert list(result.curves) == [
        "time",
        *(name + end for name in sorted(case["probes"]) for end in ("", "_energy")),
    ]
    assert list(result.curves["time"]) == [0, 0.1, 0.2, 0.3, 0.4, 0.45]
    for name, start in {'point, "a"': 300.75, "top": 301.5, "two": 301, "laser": 301 + 2 / 3}.items():
        assert result.curves[name][0] == pytest.approx(start, abs=1e-12)
        assert result.curves[name][-1] == result.probes[name]
        assert result.curves[f"{name}_energy"][-1] == result["probes"][name]["energy_temperature"]

    assert list(result.frames) == [0, 0.2, 0.4, 0.45]
    first, last = (result.arrays("CellData", result.frames[time]) for time in (0, 0.45))
    np.testing.assert_allclose(first["temperature"], 300 + result.centres.sum(axis=1), atol=1e-12)
    np.testing.assert_array_equal(last["temperature"], result.cells["temperature"])
    assert len((result.folder / "convergence.csv").read_text().splitlines()) == 1 + 5


def test_a_shorter_run_leaves_no_frames_of_a_longer_one(starbte):
    for end in (3, 1):
        case = slab(box(2), gray(1), time={"end": end, "step": 1})
        starbte("run", starbte.save(case), "-o", "out", "--cpus", 1, "--gpus", 0)
    assert len(list(starbte.folder.glob("out/frames/*"))) == 2


def test_starts_from_points_or_the_coldest_wall(starbte):
    case = slab(box(4), gray(1), hot=7, cold=5, probes={"middle": [0.5]}, time={"end": 1, "step": 1})
    assert starbte.solve(case).curves["middle"][0] == 5
    case["time"]["initial_temperature"] = {"points": starbte.write("start.csv", "x,T\n0,2\n1,4\n")}
    assert starbte.solve(case).curves["middle"][0] == pytest.approx(3)


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        (("--tile", "1x1"), {"cpus": 2}),
        (("--tile", "3x2"), {"env": {"STARBTE_SIMD": "sse2"}}),
        pytest.param(("--split", "directions"), {"launcher": mpirun(3)}, marks=pytest.mark.slow),
        pytest.param(("--split", "bands"), {"launcher": mpirun(3)}, marks=pytest.mark.slow),
    ],
)
def test_one_answer_however_the_work_is_divided(starbte, options, settings):
    case = switched_on(irregular(starbte, "mixed"), 1e-10, 2, tolerance=0.03)
    assert_agree(starbte.solve(case, *TIGHT, *options, **settings), starbte.solve(case, *TIGHT))


@pytest.mark.parametrize("solver", [{"order": 1, "iteration": "source"}, PUBLISHED["solver"]])
def test_the_other_iterations_step_too(starbte, solver):
    case = switched_on(thin_case(starbte, "triangle"), 1e-11)
    assert_agree(starbte.solve(case | {"solver": solver}, *TIGHT), starbte.solve(case, *TIGHT))


def test_a_step_that_does_not_converge_ends_the_run(starbte):
    result = starbte.solve(grating(gray(0.1), 1, 1, 4) | {"solver": {"max_sweeps": 3}}, status=3)
    assert (result["converged"], result["interrupted"], result["time"]["reached"]) == (False, False, 0.25)
    assert "not converged in the step to 0.25 s" in result.process.stderr


def test_check_predicts_the_angular_field(starbte):
    steady = slab(box(100, 100, size=1e-6), silicon(10))
    reports = [starbte("check", starbte.save(case)).stdout for case in (steady, switched_on(steady, 1e-9))]
    field = 100 * 100 * 4 * 10 * 64 * 8 / 1e6
    assert f"history     {np.ceil(field):.0f} MB" in reports[1]
    without, with_field = (float(re.search(r"about (\d+) MB", report)[1]) for report in reports)
    assert field < with_field - without < 1.1 * field


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"time": {"end": 1}}, "needs a 'step', or a 'tolerance'"),
        ({"time": {"end": 1, "tolerance": "off"}}, "needs a 'step'"),
        ({"time": {"end": 1, "tolerance": 0}}, "a positive number of kelvins, 'auto' or 'off'"),
        ({"time": {"end": -1, "step": 1}}, "end"),
        ({"time": {"end": 1, "step": 1e-12}}, "over a billion steps"),
        ({"output": {"interval": 1e-12}}, "over a billion frames"),
        ({"time": {"end": 1, "stepp": 1}}, "'step'"),
        (
            {"time": {"end": 1, "step": 1, "initial_temperature": {"result": "nowhere"}}},
            "nowhere/checkpoint.bin",
        ),
        ({"mean_temperature": 300}, "starts from time.initial_temperature"),
        ({"probes": {"a": [0], "a_energy": [0]}}, "has a column 'a_energy' already"),
        ({"probes": {"a": {"boundary": "xmin", "weight": 0}}}, "no positive weight"),
        ({"probes": {"a": {"boundary": "xmin", "weight": "t"}}}, "cannot depend on t"),
        ({"sources": [{"power_density": 1, "modulation": "x * t"}]}, "on t alone"),
    ],
)
def test_bad_timelines(starbte, change, cause):
    message = starbte.reject(slab(box(2), gray(1), time={"end": 1, "step": 1}) | change)
    assert re.search(r"case\.yaml:\d+: ", message)
    assert cause in message


def test_a_formula_that_fails_later_names_the_time(starbte):
    case = slab(box(2), gray(1), time={"end": 2, "step": 1, "tolerance": "off"})
    case["boundaries"]["xmin"] = isothermal("sqrt(1.5 - t)")
    assert "when t is 2" in starbte("run", starbte.save(case), "--gpus", 0, status=2).stderr
