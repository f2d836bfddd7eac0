"""Runs that end early say so, and never damage earlier results."""

import resource
import signal
import subprocess

import numpy as np
import pytest

from cases import DIFFUSE, box, gray, silicon, slab
from harness import BINARY, PATIENCE, Result, contents

WORKERS = ("--cpus", "1", "--gpus", "0")


@pytest.mark.parametrize("iteration", ["gmres", "source"])
def test_unconverged_run_exits_3_with_results(starbte, iteration):
    case = slab(box(20, size=1e-6), silicon(8), solver={"iteration": iteration, "max_sweeps": 5})
    result = starbte.solve(case, status=3)
    assert (result["converged"], result["sweeps"]) == (False, 5)
    assert "not converged" in result.process.stderr
    assert np.isfinite(result.cells["temperature"]).all()


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_interrupted_run_exits_3_with_results(starbte, request_to_stop):
    endless = slab(box(20), gray(1e-5), solver={"iteration": "source", "max_sweeps": 10**9})
    command = [BINARY, "run", starbte.save(endless), "-o", "out", *WORKERS]
    with subprocess.Popen(command, cwd=starbte.folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.startswith("sweep") for line in process.stderr)
            process.send_signal(request_to_stop)
            _, messages = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    assert process.returncode == 3, messages
    result = Result(starbte.folder / "out")
    assert (result["converged"], result["interrupted"]) == (False, True)
    assert len(result.cells["temperature"]) == 20


def test_failed_write_exits_1_and_keeps_earlier_results(starbte):
    earlier = starbte.solve(slab(box(4), gray(1))).folder
    before = contents(earlier)
    larger = slab(box(60, 60), gray(1), sides=DIFFUSE, angles={"polar": 1, "azimuthal": 1})

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    process = starbte(
        "run", starbte.save(larger), "-o", earlier, *WORKERS, status=1, preexec_fn=limit_file_size
    )
    assert "fields.vtu: cannot write" in process.stderr
    assert contents(earlier) == before


def test_bad_input_keeps_earlier_results(starbte):
    earlier = starbte.solve(slab(box(4), gray(1))).folder
    before = contents(earlier)
    starbte("run", "case.yaml", "-o", earlier, "--set", "solver.order=0", status=2)
    assert contents(earlier) == before


def test_second_run_replaces_results_and_leaves_no_drafts(starbte):
    folder = starbte.solve(slab(box(4), gray(1))).folder
    starbte("run", "case.yaml", "-o", folder, "--set", "mesh.box.cells=7", *WORKERS)
    assert Result(folder)["size"]["cells"] == 7
    assert contents(folder).keys() == {"fields.vtu", "convergence.csv", "summary.json", "checkpoint.bin"}
