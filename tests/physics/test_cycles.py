"""A mesh on which directions run in circles still gives the exact slab."""

import pytest

from cases import DIFFUSE, SPECULAR, exact, wrung_slab


@pytest.mark.parametrize("order", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_cut_faces_conserve_energy(starbte, order):
    result = starbte.solve(wrung_slab(starbte, DIFFUSE, order), cpus=2)
    assert result["run"]["tasks"]["exits"]["cpu"] > 0  # with no mirrors, only cut faces have exits
    assert result["energy_imbalance"] < 1e-6


@pytest.mark.slow
def test_exact_slab(starbte):
    result = starbte.solve(wrung_slab(starbte, SPECULAR), "--set", "angles.azimuthal=4", cpus=2)
    assert result["conductivity"]["effective"] == pytest.approx(
        exact("slab", "gray;Kn=0.1", "k_eff"), rel=0.005
    )
