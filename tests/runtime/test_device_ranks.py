"""Periods, interfaces and Fourier cells give one answer, however the work is divided."""

import pytest

from devices import SMALL_DEVICES, WHOLE_DEVICES, small_device, whole_device
from harness import TIGHT, assert_agree, mpirun


@pytest.mark.slow
@pytest.mark.parametrize("name", SMALL_DEVICES)
def test_three_ranks(starbte, name):
    case = small_device(starbte, name)
    result = starbte.solve(case, *TIGHT, "--split", "both", launcher=mpirun(3))
    assert_agree(result, starbte.solve(case, *TIGHT))


@pytest.mark.parametrize("name", WHOLE_DEVICES)
def test_three_ranks_with_fourier_cells(starbte, name):
    case = whole_device(starbte, name)
    result = starbte.solve(case, *TIGHT, "--tile", "3x5", cpus=2, launcher=mpirun(3))
    assert_agree(result, starbte.solve(case, *TIGHT))
    assert result["energy_imbalance"] < 1e-8
    assert "without work" not in result.process.stderr


@pytest.mark.parametrize("name", ["porous", "inclusion"])
def test_one_task_for_each_band_and_direction(starbte, name):
    case = small_device(starbte, name, order=1)
    assert_agree(starbte.solve(case, *TIGHT, "--tile", "1x1", cpus=2), starbte.solve(case, *TIGHT))
