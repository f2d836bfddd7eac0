"""Policies, traces and the study command, on CPUs."""

import csv
import os
import re
import subprocess
import sys
from collections import Counter

import pytest

from cases import box, silicon, slab
from harness import BINARY, ROOT, TIGHT, assert_agree, mpirun

CASE = slab(box(6, 6, size=1e-7), silicon(3), angles={"polar": 1, "azimuthal": 1})
OWN_POLICY = {"STARPU_SCHED_LIB": str(BINARY.parent / "gpu_first.so")}


def policies(starbte):
    return re.search(r"^policies (.*)", starbte("info").stdout, re.M)[1].split()


def read_tasks(result):
    with (result.folder / "tasks.csv").open() as table:
        return list(csv.DictReader(table))


def check_trace(result):
    """The trace holds the tasks that were counted, and each began after those that it waits for."""
    tasks = read_tasks(result)
    counted = {(kind, on): n for kind, counts in result["run"]["tasks"].items() for on, n in counts.items()}
    traced = Counter((task["kind"], task["worker_kind"]) for task in tasks)
    traced["vector", "cpu"] = counted["vector", "cpu"]  # set-up runs some
    traced["vector", "cuda"] = counted["vector", "cuda"]
    assert traced == +Counter(counted)
    ends = {(task["rank"], task["task"]): float(task["end"]) for task in tasks}
    for task in tasks:
        assert 0 <= float(task["start"]) <= float(task["end"])
        assert all(ends[task["rank"], earlier] <= float(task["start"]) for earlier in task["after"].split())
    assert max(int(task["sweep"]) for task in tasks) == result["sweeps"]
    return tasks


@pytest.mark.slow
def test_every_policy_gives_one_answer(starbte):
    expected = starbte.solve(CASE, *TIGHT)
    names = policies(starbte)
    assert {"resident", "lws", "dmdas", "heteroprio"} < set(names)
    for name in names:
        result = starbte.solve(CASE, *TIGHT, "--sched", name, "--tile", "1x1", cpus=2)
        assert result["run"]["scheduler"] == name
        assert_agree(result, expected)


def test_a_policy_from_a_library(starbte):
    result = starbte.solve(CASE, *TIGHT, "--sched", "gpu-first", "--tile", "1x1", cpus=2, env=OWN_POLICY)
    assert result["run"]["scheduler"] == "gpu-first"
    assert_agree(result, starbte.solve(CASE, *TIGHT))
    assert starbte.solve(CASE, "--sched", "eager", env=OWN_POLICY)["run"]["scheduler"] == "eager"


@pytest.mark.parametrize(
    ("library", "cause"),
    [
        ("./missing.so", "missing.so: cannot open"),
        ("libm.so.6", "starpu_get_sched_lib_policy"),
        (OWN_POLICY["STARPU_SCHED_LIB"], "unknown scheduling policy 'mine'"),
    ],
)
def test_a_library_without_the_policy(starbte, library, cause):
    assert cause in starbte("info", "--sched", "mine", env={"STARPU_SCHED_LIB": library}, status=2).stderr


def stored_models(home):
    return list(home.glob(".starpu/sampling/codelets/*/starbte_sweep*"))


@pytest.mark.slow
def test_models_survive_ranks_that_start_at_once(starbte):
    home = {"XDG_CACHE_HOME": str(starbte.folder)}
    for _ in range(2):
        starbte.solve(CASE, "--sched", "dmdas", "--tile", "1x1", launcher=mpirun(4), env=home)
    assert len(stored_models(starbte.folder)) == 1
    assert starbte.solve(CASE, "--sched", "dmdas", env=home)["converged"]


def test_a_home_that_cannot_be_written(starbte):
    settings = {"XDG_CACHE_HOME": "/dev/null", "TMPDIR": str(starbte.folder)}
    starbte.solve(CASE, "--sched", "dmdas", env=settings)
    private = starbte.folder / f"starbte-{os.getuid()}"
    assert len(stored_models(private)) == 1
    assert private.stat().st_mode & 0o077 == 0

    private.rename(starbte.folder / "elsewhere")
    private.symlink_to("elsewhere")
    assert "not a folder of yours" in starbte("info", env=settings, status=2).stderr


def test_starpus_own_trace(starbte):
    if "FxT" not in starbte("info").stdout:
        pytest.skip("StarPU was built without FxT")
    result = starbte.solve(CASE, "--trace", launcher=mpirun(2))
    for rank in range(2):
        folder = result.folder / f"starpu/rank-{rank}"
        solves = [task for task in read_tasks(result) if (task["rank"], task["kind"]) == (str(rank), "solve")]
        assert (folder / "tasks.rec").read_text().count("Name: sweep\n") == len(solves)
        assert "sweep" in (folder / "paje.trace").read_text()
        assert any(folder.glob("prof_file_*"))
    assert not (starbte.solve(CASE).folder / "starpu").exists()


def test_trace_of_single_pairs(starbte):
    result = starbte.solve(CASE, "--trace", "--tile", "1x1", cpus=2)
    tasks = check_trace(result)
    first = [task for task in tasks if task["sweep"] == "1"]
    pairs = sorted((task["bands"], task["beams"]) for task in first if task["kind"] == "solve")
    assert pairs == [(str(band), str(beam)) for band in range(3) for beam in range(4)]
    for task in first:
        if task["kind"] == "band_temperature":
            awaited = [tasks[int(earlier)] for earlier in task["after"].split()]
            assert {earlier["bands"] for earlier in awaited if earlier["kind"] == "solve"} == {task["bands"]}

    edges = re.findall(r"(\d+) -> (\d+)", (result.folder / "tasks.dot").read_text())
    assert edges == [(earlier, task["task"]) for task in first for earlier in task["after"].split()]
    for worker in result["run"]["workers"]:
        own = [task for task in tasks if int(task["worker"]) == worker["worker"]]
        assert worker["tasks"] == len(own)
        assert worker["busy_seconds"] >= 0.5 * sum(float(task["end"]) - float(task["start"]) for task in own)
    assert result["run"]["bytes_moved"] == {"to_gpu": 0, "from_gpu": 0, "between_gpus": 0}


def test_trace_of_ranks(starbte):
    result = starbte.solve(CASE, "--trace", launcher=mpirun(2))
    exchanges = Counter(task["rank"] for task in check_trace(result) if task["kind"] == "exchange")
    assert exchanges == {"0": result["sweeps"], "1": result["sweeps"]}
    assert [(worker["rank"], worker["worker"]) for worker in result["run"]["workers"]] == [(0, 0), (1, 0)]


@pytest.mark.slow
def test_study(starbte):
    choices = [
        "--policies",
        "eager",
        "gpu-first",
        "--tiles",
        "auto",
        "1x1",
        "--workers",
        "2+0",
        "--repeats",
        "2",
    ]
    command = [sys.executable, ROOT / "tools/study.py", starbte.save(CASE), "--program", BINARY, *choices]
    subprocess.run(["env", *map("=".join, OWN_POLICY.items()), *command], cwd=starbte.folder, check=True)
    with (starbte.folder / "study/study.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert Counter((row["policy"], row["tile"]) for row in rows) == {
        (policy, tile): 2 for policy in ("eager", "gpu-first") for tile in ("auto", "1x1")
    }
    assert all(int(row["cpu_solves"]) == 12 * int(row["sweeps"]) for row in rows if row["tile"] == "1x1")
    for picture in ("comparison.png", "gantt.png"):
        assert (starbte.folder / "study" / picture).read_bytes().startswith(b"\x89PNG")
