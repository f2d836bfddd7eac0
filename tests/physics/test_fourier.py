"""Fourier's law, against its closed forms."""

import numpy as np
import pytest

from cases import BANDS, DIFFUSE, SPECULAR, box, grating, gray, heated_slab, mesh_file, slab, table_text
from devices import SLOWER, film, stack, two_solids
from harness import Result
from meshing import DIMENSIONS, jittered_mesh

BY_FOURIER = "--set", "solver.equation=fourier"


def conductivity(bands):
    velocity, relaxation_time, heat_capacity = bands.T
    return np.sum(heat_capacity * velocity**2 * relaxation_time) / 3


@pytest.mark.parametrize("shape", [*DIMENSIONS, "hybrid"])
def test_ballistic_slab_has_a_linear_field_and_the_bulk_conductivity(starbte, shape):
    mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, 3)))
    case = slab(mesh, gray(10), sides=SPECULAR, probes={"wall": [0, 0, 0]}, solver={"order": 1})
    result = starbte.solve(case, *BY_FOURIER)
    assert result["conductivity"]["effective"] == pytest.approx(10 / 3, rel=1e-3)
    assert result.probes["wall"] == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("dimension", [2, 3])
def test_heated_slab_has_a_parabola(starbte, dimension):
    case = heated_slab(box(40), gray(1) | {"dimension": dimension}, probes={"middle": [0.5]})
    assert starbte.solve(case, *BY_FOURIER).probes["middle"] == pytest.approx(dimension / 8, rel=1e-3)


def test_film_loses_nothing_to_its_rough_walls(starbte):
    result = starbte.solve(film({"table": starbte.write("bands.txt", table_text())}, 1e-8), *BY_FOURIER)
    assert result["conductivity"]["effective"] == pytest.approx(conductivity(BANDS), rel=1e-3)


def test_layers_are_in_perfect_contact(starbte):
    case = stack(starbte, "quadrilateral", 8, two_solids(starbte), 1e-8)
    result = starbte.solve(case, *BY_FOURIER)
    in_series = 2 / (1 / conductivity(BANDS) + 1 / conductivity(SLOWER))
    assert result["conductivity"]["effective"] == pytest.approx(in_series, rel=1e-3)
    assert abs(result["interfaces"][0]["temperature_jump"]) < 1e-3
    assert "conductance" not in result["interfaces"][0]


def test_grating_decays_exponentially(starbte):
    rate = (2 * np.pi) ** 2 / 3
    curves = starbte.solve(grating(gray(1), 1, 1 / rate, 10, cells=64), *BY_FOURIER).curves
    np.testing.assert_allclose(curves["crest"], np.exp(-rate * curves["time"]), atol=1e-3)


def test_comparison_lies_within_the_results_and_is_made_again_on_resuming(starbte):
    case = slab(box(20), gray(1), sides=DIFFUSE, angles={"polar": 16})
    folder = starbte.solve(case).folder
    output = starbte(
        "run", "case.yaml", "-o", folder, "--fourier", "--resume", "--cpus", 1, "--gpus", 0
    ).stdout
    assert "By Fourier's law" in output
    assert 4 * Result(folder).heat_flow("xmax") == pytest.approx(0.5534, rel=1e-3)
    assert Result(folder / "fourier").heat_flow("xmax") == pytest.approx(1 / 3, rel=1e-3)
