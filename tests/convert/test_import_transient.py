"""starbte import, on transient cases made up here."""

import numpy as np
import pytest

from giftbte import heat, import_case, reject_case, walls
from meshing import comsol_mesh

# An insulated gray body whose heat capacity is 1.
INSULATED = {
    "State": "Transient",
    "TimeStep": 1e-9,
    "TotalTime": 2.4e-8,
    "BandNumber": 1,
    "Ntheta": 1,
    "bands.dat": "100 1e-9 1 1 1\n",
    "layers.dat": "A film\n2 layers\n1 0.4 2\n2 1 3\n",
    "walls.dat": walls("1 2 0", "3 2 0"),
}
TDTR = {"IsTDTR": 1, "PulseTime": 1e-9, "RepetitionFrequency": 190, "ModulationFrequency": 30}


@pytest.mark.parametrize(
    ("changes", "start"),
    [({}, 300), ({"Tref": 7}, 7), ({"InitialTemperatureFile": "input/start.dat"}, 2.1)],
)
def test_times_and_the_start_are_kept(starbte, changes, start):
    case, warnings = import_case(starbte, INSULATED | changes | {"start.dat": "% Nodes: 2\n0 2\n1 3\n"})
    curves = starbte.solve(case).curves
    assert warnings == ""
    assert curves["time"] == pytest.approx(1e-9 * np.arange(25), abs=1e-20)
    assert curves["TTG"][0] == pytest.approx(start)


def test_a_source_needs_tdtr(starbte):
    case, warnings = import_case(starbte, INSULATED | {"UniformHeat": 1e9})
    assert "GiftBTE heats a transient case only if IsTDTR is 1" in warnings
    assert starbte.solve(case)["temperature"]["mean"] == pytest.approx(300)
    assert starbte.solve(case, "--set", "sources.0.modulation=")["temperature"]["mean"] == pytest.approx(324)


@pytest.mark.parametrize(
    ("steps_in_tick", "source"),
    [
        (1, {"UniformHeat": 1e9}),
        (2, heat("1 1e9", "2 1e9")),
        (1, heat() | {"HeatType": "COORDINATE", "heat.dat": "% Nodes: 2\n0 1e9\n1 1e9\n"}),
    ],
)
def test_pulses_heat_as_in_giftbte(starbte, steps_in_tick, source):
    case, warnings = import_case(starbte, INSULATED | TDTR | source | {"PulseTime": steps_in_tick * 1e-9})
    tick, period = np.arange(24) // steps_in_tick, 5
    factor = (tick % period <= 1) * (1 + np.sin(2 * np.pi * (tick + 1) * 30 / (period * 190)))
    assert np.diff(starbte.solve(case).curves["TTG_energy"]) == pytest.approx(factor, abs=1e-6)
    assert "no probe stands for TDTR.dat" in warnings
    assert ("divides both frequencies" in warnings) == (steps_in_tick > 1)


def test_the_laser_probe_weighs_the_surface(starbte):
    """The start is x + z, in mesh units. The probe sees a quarter of a disc of radius 0.8."""
    cube = {"GeometryDimension": 3, "ScaleY": 1e-7, "ScaleZ": 1e-7, "MeshType": "COMSOL"}
    corners = "".join(f"{x} {y} {z} {x + z}\n" for x, y, z in np.ndindex(2, 2, 2))
    files = {
        "layers.dat": comsol_mesh("hexahedron", 8),
        "walls.dat": walls(*(f"{boundary} 2 0" for boundary in range(1, 7))),
        "start.dat": "% Nodes: 8\n" + corners,
    }
    start = {"InitialTemperatureFile": "input/start.dat", "TotalTime": 1e-9, "RadiusProbe": 0.4e-7}
    case, warnings = import_case(starbte, INSULATED | TDTR | cube | files | start)
    r = np.linspace(0, 0.8, 10001)
    mean_x = 2 / np.pi * np.average(r, weights=r * np.exp(-2 * (r / 0.8) ** 2))
    assert warnings == ""
    assert starbte.solve(case).curves["TDTR"][0] == pytest.approx(mean_x, rel=0.01)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"TimeStep": None}, "CONTROL: TimeStep is missing"),
        ({"TotalTime": -1}, "CONTROL:10: TotalTime must be positive"),
        ({"InitialTemperatureFile": "input/bands.dat"}, "bands.dat: the initial temperature needs a line"),
        (TDTR | {"PulseTime": 1e-10}, "CONTROL:14: PulseTime must be at least TimeStep"),
        (TDTR | {"RepetitionFrequency": 8e7}, "CONTROL:16: RepetitionFrequency is in MHz"),
    ],
)
def test_bad_cases(starbte, changes, cause):
    assert cause in reject_case(starbte, INSULATED | changes)


def test_too_many_steps_give_way_to_a_tolerance(starbte):
    """GiftBTE would stop once the start has evened out, long before its end."""
    start = {"InitialTemperatureFile": "input/start.dat", "start.dat": "% Nodes: 2\n0 2\n1 3\n"}
    case, warnings = import_case(starbte, INSULATED | start | {"TimeStep": 1e-15, "TotalTime": 3e-5})
    assert "asks for 3e10 steps" in warnings
    curves = starbte.solve(case).curves
    assert (curves["time"][-1], curves["TTG"][-1]) == pytest.approx((3e-5, 2.5), rel=1e-6)
    assert np.sum((curves["TTG"] > 2.15) & (curves["TTG"] < 2.45)) > 5


def test_pulses_keep_a_number_of_steps_that_is_allowed(starbte):
    case, _ = import_case(starbte, INSULATED | TDTR | {"TotalTime": 10})
    assert "1000000 steps" in starbte("check", case).stdout


@pytest.mark.parametrize(
    ("points", "power"),
    [
        (["0 1e17", "0.05 5e16", "0.1 0"], 5e8),
        (["0 1e17", "0.2 1e17", "0.4 1e17"], 4e9),
        (["0.25 1e17", "0.75 1e17"], 1e10),
    ],
    ids=["surface", "layer", "centres"],
)
def test_points_heat_the_part_that_they_cover(starbte, points, power):
    table = {"HeatType": "COORDINATE", "heat.dat": "\n".join([f"% Nodes: {len(points)}", *points])}
    case, warnings = import_case(starbte, heat() | table)
    assert starbte.solve(case)["source_power"] == pytest.approx(power, rel=1e-6)
    assert ("'outside: 0'" in warnings) == (power < 1e10)


def test_a_start_goes_on_from_its_edge(starbte):
    start = {"InitialTemperatureFile": "input/start.dat", "start.dat": "% Nodes: 2\n0.9 2\n1 3\n"}
    case, warnings = import_case(starbte, INSULATED | start)
    assert "'outside: 2'" in warnings
    assert starbte.solve(case).curves["TTG"][0] == pytest.approx(2)
