"""Time steps and checkpoints give the same answer on a GPU."""

import pytest
from agreement import assert_agree
from test_checkpoints import pulsed
from test_gpu import solve_on_both
from test_transient import irregular

from cases import PUBLISHED, box, silicon, slab, switched_on, thin_case
from devices import small_device
from harness import TIGHT, Result, mpirun

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("shape", ["segment", "mixed", "tetrahedron", "hexahedron"])
def test_every_shape(starbte, shape, order):
    solve_on_both(starbte, switched_on(irregular(starbte, shape, order), 1e-10), cpus=0)


@pytest.mark.parametrize("name", ["porous", "inclusion", "transmission"])
def test_periods_and_interfaces(starbte, name):
    solve_on_both(starbte, switched_on(small_device(starbte, name), 1e-10, start=0), cpus=0)


def test_the_published_solve(starbte):
    solve_on_both(starbte, switched_on(thin_case(starbte, "triangle"), 1e-11) | PUBLISHED, cpus=0)


@pytest.mark.parametrize("options", [(), ("--tile", "3x1", "--sched", "eager")])
def test_error_control(starbte, options):
    assert solve_on_both(starbte, pulsed(3, tolerance=0.05), *options, cpus=2)["time"]["rejected_steps"] > 0


def test_steps_are_divided_alike_by_default(starbte):
    case = pulsed(3, tolerance="auto")
    assert solve_on_both(starbte, case, cpus=0)["time"]["steps"] > 3


def test_three_ranks_share_the_gpu(starbte):
    case = pulsed(3)
    assert_agree(starbte.solve(case, *TIGHT, gpus=1, launcher=mpirun(3)), starbte.solve(case, *TIGHT))


def test_histories_follow_their_beams_to_the_cpus(starbte):
    case = switched_on(slab(box(20000, size=1e-6), silicon(3), hot=301, cold=300), 1e-10, 2)
    assert solve_on_both(starbte, case, cpus=2)["run"]["cpu_directions"] > 0


def test_a_run_moves_to_the_gpu_and_back(starbte):
    case = starbte.save(pulsed())
    for end, gpus, *resume in (("2e-11", 0), ("4e-11", 1, "--resume"), ("6e-11", 0, "--resume")):
        starbte(
            "run", case, "-o", "out", *TIGHT, "--cpus", 1, "--gpus", gpus, "--set", f"time.end={end}", *resume
        )
    assert_agree(Result(starbte.folder / "out"), starbte.solve(pulsed(), *TIGHT))
