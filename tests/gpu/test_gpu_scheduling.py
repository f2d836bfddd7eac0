"""Policies, traces and scarce memory, with CPU and GPU workers together."""

import pytest
from agreement import assert_agree
from test_scheduling import CASE, OWN_POLICY, check_trace, policies

from cases import DIFFUSE, FIXED_ANGLES, PUBLISHED, box, silicon, slab
from harness import ROOT, TIGHT, Starbte

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize("name", sorted({*policies(Starbte(ROOT)), "gpu-first"} - {"modular-gemm"}))
def test_every_policy_gives_one_answer(starbte, name):
    result = starbte.solve(CASE, *TIGHT, "--sched", name, "--tile", "1x1", cpus=2, gpus=1, env=OWN_POLICY)
    assert result["run"]["scheduler"] == name
    assert_agree(result, starbte.solve(CASE, *TIGHT))


def test_trace(starbte):
    result = starbte.solve(CASE, "--trace", "--tile", "1x1", "--sched", "eager", cpus=2, gpus=1)
    assert {task["worker_kind"] for task in check_trace(result) if task["kind"] == "solve"} == {"cpu", "cuda"}
    assert result["run"]["bytes_moved"]["to_gpu"] > 0
    assert result["run"]["bytes_moved"]["from_gpu"] > 0


def test_tiles_stream_through_a_small_gpu(starbte):
    """The routes of 512 beams through 10,000 cells take 123 MB."""
    case = slab(
        box(100, 100, size=1e-6), silicon(1), sides={"type": "diffuse"}, angles={"polar": 1, "azimuthal": 128}
    )
    case["solver"] = {"order": 1}
    expected = starbte.solve(case, *TIGHT, cpus=2)
    result = starbte.solve(case, *TIGHT, cpus=0, gpus=1, env={"STARPU_LIMIT_CUDA_MEM": "64"})
    assert_agree(result, expected)
    assert result["run"]["bytes_moved"]["to_gpu"] > 2 * 123e6
    assert_agree(starbte.solve(case, *TIGHT, cpus=4, gpus=1, env={"STARPU_LIMIT_CUDA_MEM": "64"}), expected)


def test_partial_tallies_need_not_fit_together(starbte):
    """28 of them take 13 MB."""
    case = slab(
        box(120, 120, size=1e-6),
        silicon(1),
        sides=DIFFUSE,
        solver={"order": 1},
        output={"band_temperatures": True},
    )
    small = starbte.solve(case, *TIGHT, "--tile", "1x1", cpus=6, gpus=1, env={"STARPU_LIMIT_CUDA_MEM": "12"})
    assert small["run"]["tasks"]["band_temperature"]["cuda"] > small["sweeps"]
    assert_agree(small, starbte.solve(case, *TIGHT))


def test_fields_stream_through_a_small_gpu(starbte):
    """BiCGSTAB's 1,024 fields of 6,400 cells take 55 MB."""
    case = slab(box(80, 80, size=1e-5), silicon(2), angles={"polar": 8, "azimuthal": 16}, **PUBLISHED)
    options = "--set", "solver.max_sweeps=3"
    small = starbte.solve(case, *options, cpus=0, gpus=1, status=3, env={"STARPU_LIMIT_CUDA_MEM": "48"})
    assert_agree(small, starbte.solve(case, *options, cpus=0, gpus=1, status=3), share=1e-6)
    assert small["run"]["bytes_moved"]["from_gpu"] > 55e6


def test_cpus_take_over_what_a_gpu_cannot_do_in_parallel(starbte):
    """In 1D, each level of a schedule is one cell. New angles would start on the GPU again."""
    case = slab(box(30000, size=1e-6), silicon(4)) | FIXED_ANGLES
    result = starbte.solve(case, *TIGHT, cpus=2, gpus=1)
    assert_agree(result, starbte.solve(case, *TIGHT))
    assert min(result["run"]["tasks"]["solve"].values()) > 0
    assert result["run"]["cpu_directions"] > 0


@pytest.mark.parametrize(
    ("mesh", "solver"),
    [
        (box(20, 20, 20, size=1e-8, simplices=True), {}),
        (box(28, 28, 28, size=1e-8), {}),
        (box(120, 120, size=1e-9), PUBLISHED["solver"]),
    ],
)
def test_blocks_team_up_on_few_directions(starbte, mesh, solver):
    case = slab(mesh, silicon(2), sides=DIFFUSE, angles={"polar": 1, "azimuthal": 1}, solver=solver)
    assert_agree(starbte.solve(case, *TIGHT, cpus=0, gpus=1), starbte.solve(case, *TIGHT, cpus=4))


def test_a_task_that_cannot_fit_is_refused(starbte):
    case = starbte.save(slab(box(300, 300, size=1e-6), silicon(4)))
    refusal = starbte("run", case, "--gpus", 1, env={"STARPU_LIMIT_CUDA_MEM": "16"}, status=2)
    assert "but the GPU offers" in refusal.stderr
