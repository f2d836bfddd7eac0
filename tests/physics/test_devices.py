"""Powers in watts, and the figures by which a device is quoted."""

import csv

import numpy as np
import pytest

from cases import DIFFUSE, box, gray, isothermal
from devices import METAL, between, convective, layers
from harness import WORKERS

PLATE = {"mesh": box(4, 2, size=[2, 3]), "default_boundary": DIFFUSE, "angles": {"polar": 2}}


@pytest.mark.parametrize("material", [gray(0.5), {"conductivity": 2}], ids=["boltzmann", "fourier"])
def test_a_power_scales_its_shape(starbte, material):
    def solve(source, wall):
        walls = {"xmin": isothermal(0), "ymax": {"type": "flux"} | wall}
        return starbte.solve(
            PLATE | {"materials": {"plate": material}, "boundaries": walls, "sources": [source]}
        )

    for powers, densities in (
        (({"power": 12}, {"power": -1}), ({"power_density": 2}, {"heat_flux": -0.5})),
        (
            ({"power": 12, "power_density": "7 * x"}, {"power": 4, "heat_flux": "x < 1"}),
            ({"power_density": "2 * x"}, {"heat_flux": "4 * (x < 1)"}),
        ),
    ):
        result = solve(*powers)
        assert result["source_power"] == pytest.approx(12, rel=1e-12)
        assert result.cells["temperature"] == pytest.approx(solve(*densities).cells["temperature"], rel=1e-6)


def test_a_power_may_vary_in_time(starbte):
    case = PLATE | {
        "materials": {"plate": {"conductivity": 2, "heat_capacity": 0.5}},
        "boundaries": {"xmin": {"type": "flux", "power": "3 * (t < 0.3)"}},
        "sources": [{"power": "2 * t", "power_density": "y", "modulation": "t"}],
        "time": {"end": 1, "step": 0.5, "initial_temperature": 0},
    }
    result = starbte.solve(case)
    assert result["temperature"]["mean"] == pytest.approx((0.9 + 2 / 3) / 3, rel=1e-5)
    assert next(iter(result["regions"].values()))["power"] == pytest.approx(2)
    assert "thermal_resistance" not in result.summary


def heater(starbte):
    """A conductor between two layers, of which the left passes a quarter of its heat."""
    cells = np.linspace(0, 1e-7, 3)
    stacked = [
        ({"conductivity": 1}, cells),
        ({"conductivity": 1e5}, cells),
        (METAL | {"conductivity": 10}, cells),
    ]
    return layers(starbte, "quadrilateral", stacked, 2e-7, sources=[{"region": "b", "power": 40}]) | {
        "boundaries": {"xmin": convective(2e7, 300), "xmax": isothermal(300)},
        "interfaces": [between("bc", resistance=4e-8)],
    }


def test_the_figures_of_a_device(starbte):
    result = starbte.solve(heater(starbte))
    resistance = 1 / (1 / 1.5e-7 + 1 / 5e-8) / 2e-7
    assert result["thermal_resistance"] == pytest.approx(resistance, rel=1e-4)
    shares = {name: wall["heat_share"] for name, wall in result["boundaries"].items()}
    assert shares == pytest.approx({"xmin": 0.25, "xmax": 0.75, "ymin": 0, "ymax": 0}, abs=1e-4)
    regions = result["regions"]
    assert [region["power"] for region in regions.values()] == pytest.approx([0, 40, 0])
    assert [region["volume"] for region in regions.values()] == pytest.approx([2e-14] * 3, rel=1e-9, abs=0)
    assert regions["b"]["temperature"] == pytest.approx(
        dict.fromkeys(["min", "max", "mean"], 307.5), abs=1e-3
    )
    assert regions["a"]["temperature"]["mean"] == pytest.approx(305, abs=1e-3)
    assert [interface["resistance"] for interface in result["interfaces"]] == [4e-8, 0]
    assert "resistance    0.1875" in result.process.stdout
    assert "75% of all that leaves" in result.process.stdout


@pytest.mark.parametrize(
    "setting",
    [
        "boundaries.xmin.temperature=301",
        "sources=",
        "sources.0.power=-1",
        "boundaries.ymin={type: flux, power: -9}",
    ],
)
def test_no_thermal_resistance_unless_power_alone_heats_it(starbte, setting):
    assert "thermal_resistance" not in starbte.solve(heater(starbte), "--set", setting).summary


def test_heat_that_rounding_loses_is_no_success(starbte):
    """A conductance is given as a resistance, which all the heat must cross."""
    case = heater(starbte) | {
        "boundaries": {"xmax": isothermal(300)},
        "interfaces": [between("bc", resistance=2e8)],
    }
    result = starbte.solve(case, status=3)
    assert not result["converged"]
    assert "under the right key" in result.process.stderr


def test_a_study_has_the_figures_of_a_device(starbte):
    vary = "--vary", "sources.0.power=40,80,80", "--vary", "interfaces.0.resistance=4e-8,4e-8,14e-8"
    starbte("study", starbte.save(heater(starbte)), "-o", "study", *vary, *WORKERS)
    with (starbte.folder / "study/study.csv").open(newline="") as table:
        rows = list(csv.DictReader(table))
    for column, values in {
        "thermal_resistance": [0.1875, 0.1875, 0.375],
        "regions.b.temperature.max": [307.5, 315, 330],
        "regions.b.power": [40, 80, 80],
        "boundaries.xmin.heat_share": [0.25, 0.25, 0.5],
        "interfaces.0.temperature_jump": [6, 12, 28],
        "result.interfaces.0.resistance": [4e-8, 4e-8, 14e-8],
    }.items():
        assert [float(row[column]) for row in rows] == pytest.approx(values, rel=1e-4)
