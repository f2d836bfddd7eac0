"""SIGINT and SIGTERM end the command, whatever it is doing."""

import csv
import os
import signal
import time
from pathlib import Path

import pytest

from cases import DIFFUSE, FIXED_ANGLES, box, gray, slab, switched_on
from harness import PATIENCE, WORKERS, Result, contents, mpirun, running, wait_for

ENDLESS = slab(box(20), gray(1e-5), solver={"iteration": "source", "max_sweeps": 10**9})


def children(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for path in lists for pid in path.read_text().split()]


@pytest.mark.parametrize("request_to_stop", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_during_set_up_leaves_the_earlier_results(starbte, request_to_stop):
    out = starbte.folder / "out"
    starbte("run", starbte.save(slab(box(4), gray(1))), "-o", out, *WORKERS)
    before = contents(out)
    with running(starbte, slab(box(300, 300), gray(1), sides=DIFFUSE)) as process:
        wait_for((out / ".starbte.lock").exists, process)
        process.send_signal(request_to_stop)
        assert process.wait(PATIENCE) == -request_to_stop
    assert before.items() <= contents(out).items()


def test_an_endless_first_step_is_given_up(starbte):
    case = switched_on(ENDLESS, 1e9, 1) | FIXED_ANGLES
    with running(starbte, case, "--grace", "1") as process:
        wait_for((starbte.folder / "out/fields.pvd").exists, process)
        process.terminate()
        assert "did not stop in time" in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == -signal.SIGTERM
    assert not (starbte.folder / "out/summary.json").exists()


def test_a_stuck_rank_does_not_hold_the_others(starbte):
    with running(starbte, ENDLESS, "--grace", "1", launcher=mpirun(2)) as process:
        assert any("residual" in line for line in process.stderr)
        stuck, waiting = children(process)
        os.kill(stuck, signal.SIGSTOP)
        try:
            os.kill(waiting, signal.SIGTERM)
            assert any("did not stop in time" in line for line in process.stderr)
        finally:
            os.kill(stuck, signal.SIGKILL)
        assert process.wait(PATIENCE) != 0


def test_a_study_of_runs_that_need_no_second_step_stops(starbte):
    case = switched_on(slab(box(2), gray(1), hot=0, sides=DIFFUSE), 1, 1)
    values = "mesh.box.size=" + ",".join(map(str, range(1, 10**4)))
    out = starbte.folder / "out"
    with running(starbte, case, "--vary", values, "--quiet", command="study") as process:
        wait_for((out / "5").exists, process)
        process.terminate()
        assert "interrupted" in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 3
    with (out / "study.csv").open(newline="") as table:
        n_rows = len(list(csv.DictReader(table)))
    assert n_rows == len(list(out.glob("*/summary.json")))
    assert Result(out / str(n_rows))["case"]["mesh"]["box"]["size"] == n_rows


def test_drawing_ends_with_the_command(starbte, monkeypatch):
    python = starbte.folder / starbte.write("python", "#!/bin/sh\ntouch drawing\nexec sleep 1000\n")
    python.chmod(0o755)
    monkeypatch.setenv("STARBTE_PYTHON", str(python))
    with running(starbte, slab(box(2), gray(1)), "--vary", "mesh.box.size=1", command="study") as process:
        wait_for((starbte.folder / "drawing").exists, process)
        time.sleep(0.05)
        process.terminate()
        process.communicate(timeout=PATIENCE)  # the child holds the pipe open for as long as it lives
    assert (starbte.folder / "out/study.csv").exists()
