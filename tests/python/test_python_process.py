"""The package among signals, terminals, threads, forks and ranks."""

import json
import os
import random
import re
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

import pytest

from cases import box, gray, slab, thin_case
from harness import BINARY, PATIENCE, TIGHT, mpirun
from scripting import CORE, assert_same_summary, bar, run_script
from starbte import Model, NotConverged

pytestmark = pytest.mark.filterwarnings("ignore::starbte.Notice")  # of order 1

ENDLESS = slab(box(20), gray(1e-4), solver={"iteration": "source", "order": 1, "max_sweeps": 10**9})


def test_ctrl_c_stops_a_solve_and_leaves_the_model_usable(tmp_path):
    model, has_started = Model(ENDLESS), threading.Event()
    threading.Thread(target=lambda: has_started.wait() and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        model.solve(**CORE, folder=tmp_path, progress=lambda _: has_started.set())
    assert json.loads((tmp_path / "summary.json").read_text())["interrupted"]
    model.set("solver", None)
    assert model.solve(**CORE).summary["converged"]


def test_other_threads_run_during_a_solve():
    """No thread is made to give way here, so the other runs only if the library's calls release the lock."""
    is_solving, has_run, answers = threading.Event(), threading.Event(), []
    threading.Thread(target=lambda: is_solving.wait() and has_run.set()).start()

    def watch(progress):
        is_solving.set()
        answers.append(has_run.is_set())
        return answers[-1] or progress.seconds > PATIENCE / 10

    interval = sys.getswitchinterval()
    sys.setswitchinterval(PATIENCE)
    try:
        with pytest.raises(NotConverged):
            Model(ENDLESS).solve(**CORE, progress=watch)
    finally:
        sys.setswitchinterval(interval)
    assert not answers[0] and answers[-1]


def test_threads_take_turns():
    def flow(hot):
        return Model(bar(hot=hot)).solve(**CORE).summary["boundaries"]["xmax"]["heat_flow"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(flow, range(1, 25))) == pytest.approx(range(1, 25))


def test_a_watcher_sees_each_sweep_and_may_stop():
    seen = []
    with pytest.raises(NotConverged, match="interrupted") as raised:
        Model(ENDLESS).solve(**CORE, progress=lambda now: seen.append(now) or now.sweeps >= 3)
    assert [now.sweeps for now in seen[:3]] == [1, 2, 3]
    assert [now.residual for now in seen[:3]] == raised.value.result.residuals[:3]
    assert seen[0].tolerance == 1e-8
    with pytest.raises(ZeroDivisionError):
        Model(ENDLESS).solve(**CORE, progress=lambda _: 1 / 0)


@pytest.mark.parametrize("place", ["log", "terminal", "notebook"])
def test_the_bar_is_for_those_who_watch(monkeypatch, capsys, place):
    monkeypatch.setattr("starbte.binding.progress.DELAY", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: place == "terminal")
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    model = Model(slab(box(10), gray(1)))
    model.solve(**CORE, progress=False)
    assert capsys.readouterr().err == ""
    sweeps = model.solve(**CORE).summary["sweeps"]
    frames = rf"\r\[\.{{20}}\] +0% .*\r\[#{{20}}\] 100%  sweep +{sweeps} [^\r]*\n"
    assert re.fullmatch("" if place == "log" else frames, capsys.readouterr().err)


PRELUDE = f"""
import starbte
def flow(hot, **more):
    model = starbte.Model({bar()}, settings={{"boundaries.xmin.temperature": hot}}, **more)
    return round(model.solve(cpus=1, gpus=0).summary["boundaries"]["xmax"]["heat_flow"], 6)
"""


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes_after_a_solve(starbte, method):
    script = f"""{PRELUDE}
import multiprocessing
if __name__ == "__main__":
    print(flow(1))
    with multiprocessing.get_context("{method}").Pool(2) as pool:
        print(*pool.map(flow, [2, 3, 4]))
    print(flow(5))
"""
    assert run_script(starbte, script).stdout.split() == ["1.0", "2.0", "3.0", "4.0", "5.0"]


ENDINGS = {
    "a solve on a daemon thread": f"""
import threading, warnings
warnings.simplefilter("ignore", starbte.Notice)
model, has_started = starbte.Model({ENDLESS}), threading.Event()
options = dict(cpus=1, gpus=0, progress=lambda _: has_started.set())
threading.excepthook = lambda _: None
threading.Thread(target=model.solve, kwargs=options, daemon=True).start()
has_started.wait()
""",
    "a live model": f"model = starbte.Model({bar()}); result = model.solve(cpus=1, gpus=0)",
    "MPI after us": "flow(1)\nfrom mpi4py import MPI\nflow(1, comm=MPI.COMM_SELF)",
    "a finalised MPI": f"""
from mpi4py import MPI
model = starbte.Model({bar()}); model.solve(cpus=1, gpus=0)
MPI.Finalize()
try:
    model.solve()
except starbte.Error as error:
    assert "finalised" in str(error)
del model
""",
}


@pytest.mark.parametrize("ending", ENDINGS.values(), ids=ENDINGS)
def test_the_interpreter_ends_cleanly(starbte, ending):
    assert run_script(starbte, PRELUDE + ending).stderr == ""


def test_ctrl_c_at_any_moment_leaves_the_model_usable():
    model, generator, kept = Model(bar(4)), random.Random(1), []
    earlier = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for _ in range(1000):
            try:
                signal.setitimer(signal.ITIMER_REAL, generator.uniform(1e-5, 1e-3))
                for _ in range(100):  # the garbage collector's callbacks may swallow one
                    model.set("boundaries.xmin.temperature", 2)
                signal.setitimer(signal.ITIMER_REAL, 0)
            except KeyboardInterrupt as interrupt:
                kept.append(interrupt)  # with its frames, as a prompt does
            assert len(model.volumes) == 4
    finally:
        signal.signal(signal.SIGALRM, earlier)
    assert kept


def test_mpirun_can_be_started_after_a_solve(starbte):
    script = f"{PRELUDE}\nimport subprocess\nflow(1)\nsubprocess.run({[*mpirun(2), 'echo', 'rank']})"
    assert run_script(starbte, script).stdout == "rank\nrank\n"


def test_a_fork_waits_for_no_solve(starbte):
    script = f"""{PRELUDE}
import os, threading
has_started, has_forked = threading.Event(), threading.Event()
watch = lambda _: has_started.set() or not has_forked.wait()
threading.Thread(target=starbte.Model({bar()}).solve, kwargs=dict(cpus=1, gpus=0, progress=watch)).start()
has_started.wait()
if os.fork() == 0:
    try:
        flow(1)
    except starbte.Error as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
has_forked.set()
"""
    assert "forked during a call" in run_script(starbte, script).stdout


def test_an_exception_on_one_rank_ends_the_job(starbte):
    script = f"""{PRELUDE}
import os, sys
model = starbte.Model({bar()})
try:
    model.solve(cpus=1, gpus=0, folder="out" if model.rank == 0 else None)
except starbte.BadInput as error:
    print(error, flush=True)
model.solve(cpus=1, gpus=0)
if os.fork() == 0:
    sys.exit()
os.wait()
assert model.rank == 0, "a fault of the script"
model.solve(cpus=1, gpus=0)
"""
    process = run_script(starbte, script, launcher=mpirun(2), status=1)
    assert process.stdout.count("on all ranks, or on none") == 2
    assert "a fault of the script" in process.stderr


def test_a_policy_of_ones_own(starbte):
    script = f"""import starbte
print(starbte.Model({bar()}).solve(cpus=1, gpus=0, scheduler="gpu-first").summary["run"]["scheduler"])"""
    policy = {"STARPU_SCHED_LIB": str(BINARY.parent / "gpu_first.so")}
    assert run_script(starbte, script, env=policy).stdout == "gpu-first\n"


def test_results_are_read_without_the_library(starbte):
    folder = starbte.solve(bar(4)).folder
    script = f"import starbte; print(starbte.read({str(folder)!r}).volumes.sum()); starbte.Model"
    process = run_script(starbte, script, env={"STARBTE": "/nowhere/bin/starbte"}, status=1)
    assert process.stdout == "1.0\n"
    assert "ImportError: StarBTE's library cannot be loaded" in process.stderr


@pytest.mark.parametrize("comm", ["MPI.COMM_WORLD", "None"])
def test_three_ranks_have_the_commands_summary(starbte, comm):
    expected = starbte.solve(thin_case(starbte, "triangle"), *TIGHT, launcher=mpirun(3))
    script = f"""
import json, starbte
{"" if comm == "None" else "from mpi4py import MPI"}
model = starbte.Model("case.yaml", settings={{"solver.tolerance": 1e-11}}, comm={comm})
result = model.solve(cpus=1, gpus=0)
result.write("out")
with open(f"{{model.rank}}.json", "w") as file:
    json.dump(result.summary["temperature"], file)
"""
    run_script(starbte, script, launcher=mpirun(3))
    summary = json.loads((starbte.folder / "out/summary.json").read_text())
    assert summary["run"]["ranks"] == 3
    assert_same_summary(summary, expected.summary, 1e-8)
    for rank in range(3):
        assert json.loads((starbte.folder / f"{rank}.json").read_text()) == summary["temperature"]


def test_communicators_come_and_go(starbte):
    script = f"""{PRELUDE}
import numpy
from mpi4py import MPI
world = MPI.COMM_WORLD
whole = starbte.Model({bar()}, comm=world)
whole.solve(cpus=1, gpus=0)
for colour in world.rank // 2, world.rank % 2:
    group = world.Split(colour)
    assert flow(1 + colour, comm=group) == 1 + colour
    group.Free()
assert len(starbte.binding.process.process.destroyers) == 2  # the whole model, and its context
whole.solve(cpus=1, gpus=0)
if world.rank == 1:
    assert flow(7, comm=MPI.COMM_SELF) == 7
for values, message in (numpy.full(20, world.rank), "different arrays"), (numpy.full(20, numpy.nan), "nan"):
    try:
        whole.set_power_density(values)
    except starbte.BadInput as error:
        assert message in str(error)
whole.set_power_density(numpy.ones(20))
flows = world.gather(round(whole.solve(cpus=1, gpus=0).summary["boundaries"]["xmax"]["heat_flow"], 6))
if world.rank == 0:
    print(flows)
"""
    assert run_script(starbte, script, launcher=mpirun(3)).stdout == "[1.5, 1.5, 1.5]\n"
