"""Runs that start from earlier ones."""

import re

import numpy as np
import pytest
from test_checkpoints import FEW_ANGLES, pulsed, refusal, run_in

from cases import SPECULAR, box, slab, switched_on
from devices import small_device, whole_device
from harness import TIGHT, assert_agree


@pytest.mark.parametrize(
    "change",
    ["boundaries.ymin.coefficient=1e9", "materials.c.conductivity=20", "interfaces.0.resistance=1e-7"],
)
def test_a_start_keeps_its_state_under_another_operator(starbte, change):
    """Also on other angles, where a start that differs only in its loads is solved again."""
    case = whole_device(starbte, "contacts") | {"angles": {"polar": 4}, "output": {}}
    steady = run_in(starbte, "steady", case)
    time = "time={end: 1e-17, step: 1e-17, tolerance: off, initial_temperature: {result: steady}}"
    started = starbte.solve(case, "--set", time, "--set", change, "--set", "angles.polar=5")
    first = started.arrays("CellData", started.frames[0])
    assert first["temperature"] == pytest.approx(steady.cells["temperature"], abs=1e-9)
    swept = steady.cells["material"] == 1
    assert first["heat_flux"][swept].mean(axis=0)[0] == pytest.approx(
        steady.cells["heat_flux"][swept].mean(axis=0)[0], rel=0.02
    )


def test_a_start_at_another_temperature_gives_only_the_lattice(starbte):
    case = slab(box(8, size=1e-6), {"builtin": "silicon"}, hot=400, cold=300, angles=FEW_ANGLES)
    run_in(starbte, "earlier", case)
    case["boundaries"]["xmin"]["temperature"] = 420
    started = starbte.solve(case, *TIGHT, "--set", "solver.start=earlier")
    assert re.search("only the lattice temperature .* another temperature", started.process.stderr)
    assert_agree(started, starbte.solve(case, *TIGHT))


def test_an_earlier_result_shortens_a_steady_run(starbte):
    four_bands = {"builtin": "acoustic_silicon", "bands": 4}
    case = slab(box(8, 8, size=1e-6), four_bands, hot=301, cold=300, sides=SPECULAR, angles=FEW_ANGLES)
    run_in(starbte, "earlier", case)
    case["boundaries"]["xmin"]["temperature"] = 301.0001
    cold, warm = (starbte.solve(case, *TIGHT, *start) for start in ((), ("--set", "solver.start=earlier")))
    assert_agree(warm, cold)
    assert warm["sweeps"] < 0.85 * cold["sweeps"]

    case["angles"] = {"polar": 3}
    other_angles = starbte.solve(case, *TIGHT, "--set", "solver.start=earlier")
    assert_agree(other_angles, starbte.solve(case, *TIGHT))
    other_bands = starbte.solve(case, "--set", "solver.start=earlier", "--set", "materials.solid.bands=3")
    assert "only the lattice temperature is taken from" in other_bands.process.stderr
    assert "the mesh differs" in starbte.reject(case | {"mesh": box(4, 4), "solver": {"start": "earlier"}})


@pytest.mark.parametrize("name", ["porous", "transmission"])
def test_a_steady_result_stays_steady(starbte, name):
    """It would not if it started in equilibrium, without its heat flux."""
    case = small_device(starbte, name)
    steady = run_in(starbte, "earlier", case)
    result = starbte.solve(
        case | {"time": {"end": 1e-11, "step": 1e-11, "initial_temperature": {"result": "earlier"}}}
    )
    for file in result.frames.values():
        fields = result.arrays("CellData", file)
        for array, scale in (("temperature", np.ptp), ("heat_flux", np.max)):
            np.testing.assert_allclose(
                fields[array], steady.cells[array], rtol=0, atol=1e-8 * scale(abs(steady.cells[array]))
            )


def test_a_transient_result_is_a_start(starbte):
    """The second run's walls are 1 K hotter, as the whole run's are from its middle on."""
    case = pulsed(2) | {"sources": []}
    run_in(starbte, "earlier", case)
    case["boundaries"]["xmin"]["temperature"] = "t < 2e-11 ? 301 : 302"
    whole = run_in(starbte, "whole", case, "--set", "time.end=4e-11")
    second = run_in(
        starbte,
        "second",
        case,
        "--set",
        "boundaries.xmin.temperature=302",
        "--set",
        "time.initial_temperature={result: earlier}",
    )
    np.testing.assert_allclose(second.curves["side"], whole.curves["side"][2:], rtol=0, atol=1e-8)
    case["boundaries"]["xmin"]["temperature"] = 302
    case["time"]["initial_temperature"] = {"result": "whole"}
    assert 'result was "earlier", and is now "whole"' in refusal(starbte, "second", case)


@pytest.mark.parametrize("hot", [301, 500])
def test_a_steady_result_on_other_bands_is_solved_again(starbte, hot):
    case = slab(box(8, size=1e-7), {"builtin": "silicon"}, hot=hot, cold=300, angles=FEW_ANGLES)
    steady = run_in(starbte, "steady", case)
    started = starbte.solve(switched_on(case, 1e-11, start={"result": "steady"}), *TIGHT)
    assert started["size"]["bands"] > steady["size"]["bands"]
    assert "warning" not in started.process.stderr
    assert np.ptp(started.curves["corner"]) < 1e-7 * (hot - 300)
    assert started.heat_flow("xmax") == pytest.approx(steady.heat_flow("xmax"), rel=0.003)
