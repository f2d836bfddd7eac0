"""By default, steps are divided until the temperatures are within 1% of their range."""

import numpy as np
import pytest
from scipy.linalg import expm

from cases import DIFFUSE, box, exact_profile, grating, gray, isothermal, silicon, slab
from harness import WORKERS, Result

PROMISED = 0.01


def rod(diffusivity=1, **more):
    """Deep in the diffusive limit."""
    solid = {"gray": {"velocity": 3e5, "relaxation_time": diffusivity / 3e10, "heat_capacity": 1}}
    return slab(box(40), solid, hot=0, angles={"polar": 2}, probes={"middle": [0.5]}) | more


def modes(times, response):
    """The middle of a rod with cold ends, from each odd sine's response to a uniform load."""
    n = np.arange(1, 4001, 2)[:, None]
    return (4 / (np.pi * n) * (-1) ** (n // 2) * response((np.pi * n) ** 2, times)).sum(axis=0)


def assert_follows(result, exact, times, span=None):
    np.testing.assert_allclose(result.curves["time"], times, rtol=1e-14)
    error = abs(result.curves["middle"] - exact)[1:].max() / (span or np.ptp(exact))
    print(f"{error:.1e} of the range: {result['time']}")
    assert error < PROMISED


def test_cooling_in_one_step_ends_at_the_walls_temperature(starbte):
    case = slab(box(20, size=1e-7), silicon(8), hot=300, cold=300, probes={"middle": [5e-8]})
    case["time"] = {"end": 1e-8, "step": 1e-8, "initial_temperature": 400}
    result = starbte.solve(case)
    assert list(result.curves["time"]) == list(result.frames) == [0, 1e-8]
    assert result.cells["temperature"] == pytest.approx(300, abs=0.05)


@pytest.mark.parametrize("step", [0.03, 0.3, 1])
def test_a_rod_cools(starbte, step):
    times = step * np.arange(4)
    result = starbte.solve(rod(time={"end": 3 * step, "step": step, "initial_temperature": 100}))
    assert_follows(result, 100 * modes(times, lambda rate, t: np.exp(-rate * t)), times, span=100)


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_a_pulse_within_a_step(starbte, scale):
    def response(rate, t):
        return (np.exp(-rate * np.maximum(t - 0.47, 0)) - np.exp(-rate * np.maximum(t - 0.45, 0))) / rate

    source = {"power_density": scale, "modulation": "0.45 < t < 0.47"}
    times = np.linspace(0, 1, 5)
    result = starbte.solve(rod(sources=[source], time={"end": 1, "step": 0.25}))
    assert_follows(result, scale * modes(times, response), times)


@pytest.mark.parametrize(
    "source", [{"modulation": "sin(10 * pi * t)"}, {"power_density": "sin(10 * pi * t) * (x > -1)"}]
)
def test_a_wave_as_long_as_a_step(starbte, source):
    """Its mean over each step, and its value at the end of each, are 0."""
    w = 10 * np.pi

    def response(rate, t):
        return (rate * np.sin(w * t) - w * np.cos(w * t) + w * np.exp(-rate * t)) / (rate**2 + w**2)

    times = np.linspace(0, 0.6, 4)
    result = starbte.solve(rod(sources=[{"power_density": 1} | source], time={"end": 0.6, "step": 0.2}))
    assert_follows(result, modes(times, response), times)


def test_a_wall_that_jumps_late(starbte):
    case = rod(time={"end": 2000.2, "step": 1000.1})
    case["boundaries"] = dict.fromkeys(("xmin", "xmax"), isothermal("t > 1000"))
    exact = 1 - modes(np.array([0, 0.1, 1000.2]), lambda rate, t: np.exp(-rate * t))
    assert_follows(starbte.solve(case), exact, [0, 1000.1, 2000.2], span=1)


def test_the_faint_front_of_a_pulse_takes_few_steps(starbte):
    source = {"power_density": 1, "modulation": "exp(-((t - 20) / 1)^2)"}
    result = starbte.solve(rod(sources=[source], time={"end": 24, "step": 1}))
    assert result["time"]["steps"] < 100


def test_whole_periods_take_no_more_steps_than_others(starbte):
    """Their mean over the run is 0, which says nothing of the range to come."""
    source = {"power_density": 1, "modulation": "sin(2 * pi * t)"}
    whole, part = (starbte.solve(rod(sources=[source], time={"end": end, "step": 2})) for end in (4, 4.3))
    assert whole["time"]["steps"] < 1.5 * part["time"]["steps"]


@pytest.mark.parametrize("tolerance", ["auto", "off"])
def test_a_run_that_is_extended_into_a_pulse_takes_few_steps(starbte, tolerance):
    source = {"power_density": 1, "modulation": "exp(-((t - 20) / 1)^2)"}
    case = rod(sources=[source], time={"end": 24, "step": 1})
    early = starbte.solve(case, "--set", "time.end=5", "--set", f"time.tolerance={tolerance}")
    starbte("run", "case.yaml", "-o", early.folder, "--resume", *WORKERS)
    extended, whole = Result(early.folder), starbte.solve(case)
    assert extended["time"]["steps"] - early["time"]["steps"] < 100
    assert extended.curves["middle"] == pytest.approx(
        whole.curves["middle"], abs=PROMISED * whole.curves["middle"].max()
    )


@pytest.mark.parametrize("knudsen", [0.01, 1, 10])
def test_a_grating_in_one_step(starbte, knudsen):
    time, exact = sorted(exact_profile("grating", f"gray;Kn={knudsen}").items())[-2]
    result = starbte.solve(grating(gray(knudsen), 1, time, 1, polar=32, tolerance="auto"))
    assert result.curves["crest"][1] == pytest.approx(exact, abs=PROMISED)


def test_a_wave_that_rings_for_long(starbte):
    """With one polar level, two beams run at half the speed: the telegraph equation."""
    times, k = np.linspace(0, 6.3, 10), np.pi
    exact = np.array([expm(t * np.array([[0, -k], [k, -1 / 10]]))[0, 0] for t in times])
    case = grating(gray(10), 1, 6.3, 9, polar=1, tolerance="auto") | {"probes": {"middle": [0]}}
    assert_follows(starbte.solve(case), exact, times, span=2)


def test_smooth_runs_keep_their_steps(starbte):
    case = rod(time={"end": 0.1, "step": 0.005, "initial_temperature": "sin(pi * x)"})
    assert starbte.solve(case)["time"]["steps"] == 20


@pytest.mark.parametrize("off", ["off", False])
def test_steps_stay_as_given_without_a_tolerance(starbte, off):
    """One step of the scheme multiplies a decay by its stability function."""
    g, z = 1 - np.sqrt(0.5), -(np.pi**2)
    result = starbte.solve(
        rod(time={"end": 1, "step": 1, "tolerance": off, "initial_temperature": "sin(pi * x)"})
    )
    assert (result["time"]["steps"], result["time"]["rejected_steps"]) == (1, 0)
    assert result.curves["middle"][1] == pytest.approx((1 + (1 - 2 * g) * z) / (1 - g * z) ** 2, rel=2e-3)


@pytest.mark.parametrize("start", [300, "300 + 1e-14 * x"])
def test_a_body_at_rest_takes_whole_steps(starbte, start):
    case = rod(
        boundaries={}, default_boundary=DIFFUSE, time={"end": 3, "step": 1, "initial_temperature": start}
    )
    assert starbte.solve(case)["time"]["steps"] == 3


def test_a_start_from_other_bands_settles_at_once(starbte):
    """Their lattice temperature weighs the same angular field differently."""
    steady = slab(box(4, size=1e-7), {"table": starbte.write("a.txt", "1000 1e-11 1e6\n4000 1e-10 1e5\n")})
    first = starbte.solve(steady)
    other = steady | {
        "materials": {"solid": {"table": starbte.write("b.txt", "1000 1e-10 1e5\n4000 1e-11 1e6\n")}}
    }
    time = {"end": 1e-8, "step": 1e-8, "initial_temperature": {"result": str(first.folder)}}
    result = starbte.solve(other | {"time": time})
    assert result.cells["temperature"] == pytest.approx(starbte.solve(other).cells["temperature"], abs=1e-3)
