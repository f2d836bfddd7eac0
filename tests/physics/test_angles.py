"""With default settings the angles leave less than 1%, and the run says how much."""

import numpy as np
import pytest

from cases import (
    DIFFUSE,
    SPECULAR,
    box,
    exact,
    exact_profile,
    grating,
    gray,
    heated_slab,
    isothermal,
    silicon,
    slab,
)
from devices import film, hexagonal_pores, periodic, round_pores, section
from harness import TIGHT, assert_agree
from reference import exact as reference

slow = pytest.mark.slow
GRAY_SILICON = {"gray": {"velocity": 2677, "relaxation_time": 4e-10, "heat_capacity": 1.6e6}}
THICKNESSES = [2e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4]


def assert_accurate(result, found, expected, scale=None):
    error, reported = (
        np.max(abs(np.subtract(found, expected))) / (scale or expected),
        result["errors"]["angles"],
    )
    print(f"error {error:.2%}, reported {reported:.2%}, on {result['angles']} in {result['sweeps']} sweeps")
    assert error < 0.01
    assert error < max(2 * reported, 0.003)


def assert_conducts(result, expected):
    assert_accurate(result, result["conductivity"]["effective"], expected)


def film_of(starbte, si_15, lifetimes, thickness):
    """Its material, and its conductivity by Fuchs and Sondheimer's integral."""
    bands = np.loadtxt(si_15["table"])[:, :3] * [1, lifetimes, 1]
    np.savetxt(starbte.folder / "bands.txt", bands)
    rows = reference.film(reference.Problem(*bands.T, thickness), fine=True)
    return {"table": "bands.txt"}, next(row[2] for row in rows if row[:2] == ("p=0", "k_eff"))


@pytest.mark.parametrize("lifetimes", [1, 1000])
@pytest.mark.parametrize("thickness", THICKNESSES)
def test_a_film_by_its_gradient(starbte, si_15, thickness, lifetimes):
    material, expected = film_of(starbte, si_15, lifetimes, thickness)
    assert_conducts(starbte.solve(section(box(50, size=thickness), material)), expected)


@slow
@pytest.mark.parametrize(
    ("thickness", "lifetimes"), [(2e-9, 1), (1e-7, 1), (1e-5, 1), (1e-7, 1000), (1e-4, 1000)]
)
def test_a_periodic_film(starbte, si_15, thickness, lifetimes):
    material, expected = film_of(starbte, si_15, lifetimes, thickness)
    assert_conducts(starbte.solve(film(material, thickness)), expected)


@slow
@pytest.mark.parametrize("along", ["x", "z", "gradient"])
@pytest.mark.parametrize(("side", "expected"), [(1e-8, 11.248), (2e-8, 19.036), (1e-7, 50.686)])
def test_a_square_wire(starbte, si_15, along, side, expected):
    """By Chambers's integral."""
    case = section(box(8, 8, size=side), si_15)
    if along != "gradient":
        cells = [1 if axis == along else 8 for axis in "xyz"]
        walls = {f"{along}min": periodic(f"{along}max", 1)}
        case |= {"mesh": box(*cells, size=side), "boundaries": walls, "gradient": [0, 0, 0]}
    assert_conducts(starbte.solve(case), expected)


@slow
def test_a_square_lattice_of_pores(starbte, gmsh, si_15):
    """Random walks with continuous directions give 34.689 +- 0.015."""
    result = starbte.solve(round_pores(gmsh, si_15))
    assert_conducts(result, 34.689)
    assert result["conductivity"]["solid"] == pytest.approx(
        result["conductivity"]["effective"] / 0.8, rel=1e-3
    )


@slow
def test_a_hexagonal_lattice_of_pores(starbte, gmsh):
    """Random walks with continuous directions give 65.95 +- 0.07."""
    material = {"gray": {"velocity": 3000, "relaxation_time": 1e-10, "heat_capacity": 1e6}}
    assert_conducts(starbte.solve(hexagonal_pores(gmsh, material, 20)), 65.95)


@pytest.mark.parametrize("knudsen", [0.1, 1, 10])
def test_a_gray_square(starbte, knudsen):
    expected = exact_profile("square", f"gray;Kn={knudsen};x/H=0.5")
    probes = {str(y): [0.5, y] for y in expected}
    case = slab(box(32, 32), gray(knudsen), sides=isothermal(0), probes=probes)
    result = starbte.solve(case | {"boundaries": {"ymin": isothermal(1)}})
    assert_accurate(result, [result.probes[str(y)] for y in expected], list(expected.values()), scale=1)
    assert_accurate(
        result, -4 * result.heat_flow("ymin"), exact("square", f"gray;Kn={knudsen}", "Q_hot/(C*v*H/4)")
    )


def test_a_ballistic_heated_slab(starbte):
    """Most of its peak comes from directions that almost never reach a wall. 4 x 4 angles give 4.85 K."""
    result = starbte.solve(heated_slab(box(100, size=1e-8), GRAY_SILICON, 1e18))
    assert_accurate(result, result["temperature"]["max"], 6.94)


@slow
def test_a_hot_spot_has_no_rays(starbte):
    """4 x 4 angles give 1.12 and -0.02 K at two of these probes."""
    probes = {
        str(angle): [50e-9 + 40e-9 * f(np.radians(angle)) for f in (np.cos, np.sin)] for angle in (30, 45)
    }
    probes = {name: [float(x) for x in at] for name, at in probes.items()}
    source = "1e19 * exp(-((x - 50e-9)^2 + (y - 50e-9)^2) / 3e-9^2)"
    case = heated_slab(box(30, 30, size=1e-7), GRAY_SILICON, source, sides=isothermal(0), probes=probes)
    first, second = starbte.solve(case).probes.values()
    assert first == pytest.approx(second, rel=0.01)
    assert first == pytest.approx(0.40, abs=0.01)


def test_a_ballistic_grating(starbte):
    expected = exact_profile("grating", "gray;Kn=10")
    case = grating(gray(10), 1, max(expected), 1, tolerance="auto") | {"angles": "auto"}
    case["time"]["step"] = min(time for time in expected if time > 0)
    result = starbte.solve(case)
    found = np.interp(list(expected), result.curves["time"], result.curves["crest"])
    assert found == pytest.approx(list(expected.values()), abs=0.01)
    assert result["errors"]["angles"] < 0.01
    fixed = starbte.solve(case | {"angles": result["angles"]})
    assert_agree(result, fixed, share=1e-6, span=2)
    assert (
        result["sweeps"]
        > fixed["sweeps"]
        == round(result["time"]["sweeps_per_step"] * result["time"]["steps"])
    )


@pytest.mark.parametrize("tolerance", ["off", "auto"])
def test_short_steps_long_after_a_grating_has_faded(starbte, tolerance):
    """Too few directions come back into phase, which long steps would hide."""
    result = starbte.solve(grating(gray(1e6), 1, 20, 500, cells=16, tolerance=tolerance) | {"angles": "auto"})
    assert result.curves["crest"] == pytest.approx(np.sinc(2 * result.curves["time"]), abs=0.02)


@pytest.mark.parametrize("sides", [DIFFUSE, SPECULAR], ids=["diffuse", "specular"])
def test_the_result_is_that_of_the_angles_it_names(starbte, sides):
    case = heated_slab(box(6, 4, size=1e-8), silicon(4), 1e18, sides=sides)
    result = starbte.solve(case, *TIGHT)
    fixed = starbte.solve(case | {"angles": result["angles"]}, *TIGHT)
    assert_agree(result, fixed)
    assert result["angles"] != {"polar": 4, "azimuthal": 4}
    assert (result["case"]["angles"], fixed["errors"]) == ("auto", {})
    assert result["size"] == fixed["size"]
    assert len(result.residuals) == result["sweeps"] > fixed["sweeps"]
    assert "{polar} polar x {azimuthal} azimuthal".format(**result["angles"]) in result.process.stdout


def test_accuracy_sets_the_error(starbte):
    expected = exact("film", "gray;Kn=10;p=0", "k_eff")
    for accuracy in 0.1, 1e-4:
        result = starbte.solve(section(box(200), gray(10), solver={"accuracy": accuracy}))
        assert result["conductivity"]["effective"] == pytest.approx(expected, rel=accuracy)
        assert accuracy / 100 < result["errors"]["angles"] <= accuracy


def test_a_loose_tolerance_does_not_hide_the_error(starbte):
    result = starbte.solve(heated_slab(box(100, size=1e-8), GRAY_SILICON, 1e18, solver={"tolerance": 0.5}))
    assert_accurate(result, result["temperature"]["max"], 6.94)


@pytest.mark.parametrize("time", [{}, {"time": {"end": 1e-9, "step": 1e-9}}], ids=["steady", "transient"])
@pytest.mark.parametrize("hot", [300, 301])
def test_a_thick_body_needs_no_more_than_the_first(starbte, hot, time):
    result = starbte.solve(slab(box(8, 4, size=1e-4), silicon(4), hot, 300, DIFFUSE) | time)
    assert result["angles"] == {"polar": 4, "azimuthal": 4}


def test_giving_one_count_fixes_both(starbte):
    result = starbte.solve(section(box(4, 4), gray(100), angles={"azimuthal": 2}))
    assert (result["angles"], result["errors"]) == ({"polar": 4, "azimuthal": 2}, {})


def test_the_limit_is_no_success(starbte):
    result = starbte.solve(section(box(4), gray(1e9)), status=3)
    assert not result["converged"]
    assert result["angles"]["polar"] == 1024
    assert result["errors"]["angles"] > 0.01
    assert "1024 x 4 angles and an estimated error of" in result.process.stderr


def test_too_few_sweeps_leave_the_angles_unchosen(starbte):
    result = starbte.solve(slab(box(8, 4), gray(1), 1, 0, DIFFUSE), "--set", "solver.max_sweeps=3", status=3)
    assert "The angles were not yet chosen" in result.process.stderr


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("angles=8", "must be auto, or"),
        ("angles.polar=auto", "write 'angles: auto'"),
        ("gradient={y: 1}", "must be a list"),
        ("solver.accuracy=1", "0.01 is 1%"),
        ("solver.accuracy=0", "positive"),
    ],
)
def test_refused(starbte, setting, cause):
    assert cause in starbte.reject(section(box(4), gray(1)), "--set", setting)
