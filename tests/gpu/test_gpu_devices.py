"""Periods and interfaces give the same answer on a GPU."""

import pytest
from test_gpu import solve_on_both

from devices import SMALL_DEVICES, small_device
from harness import TIGHT

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("name", SMALL_DEVICES)
def test_on_the_gpu_alone(starbte, name, order):
    """CPUs settle the sheet's beams, which a GPU lags. So those two agree only as far as each converges."""
    tight = ("--set", "solver.tolerance=1e-13") if name == "sheet" else TIGHT
    solve_on_both(starbte, small_device(starbte, name, order), cpus=0, tight=tight)


@pytest.mark.parametrize("name", ["porous", "inclusion"])
def test_cpus_and_gpu_share_the_sweep(starbte, name):
    solve_on_both(starbte, small_device(starbte, name), "--tile", "2x3", "--sched", "eager", cpus=2)
