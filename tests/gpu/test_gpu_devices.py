"""Periods, interfaces and Fourier cells give the same answer on a GPU."""

import pytest
from test_gpu import solve_on_both

from devices import SMALL_DEVICES, WHOLE_DEVICES, small_device, whole_device
from harness import TIGHT, assert_agree, mpirun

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


@pytest.mark.parametrize(("cpus", "ranks"), [(0, 1), (2, 1), (0, 2)])
@pytest.mark.parametrize("name", WHOLE_DEVICES)
def test_fourier_cells(starbte, name, cpus, ranks):
    case, launcher = whole_device(starbte, name), mpirun(ranks) if ranks > 1 else ()
    options = ("--tile", "2x3", "--sched", "eager") if cpus else ("--exchange", "mpi")
    result = starbte.solve(case, *TIGHT, *options, cpus=cpus, gpus=1, launcher=launcher)
    assert_agree(result, starbte.solve(case, *TIGHT))
    assert cpus or result["run"]["tasks"]["lattice_temperature"]["cuda"] > 0
