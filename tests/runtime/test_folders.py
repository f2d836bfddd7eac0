"""A folder holds one run: no file of an earlier one outlives it, and nothing else is lost."""

import json
import random
import shutil
import subprocess
import time
import zlib

import numpy as np
import pytest

from cases import DIFFUSE, box, gray, slab, switched_on
from harness import WORKERS, Result, contents, mpirun, running, wait_for

STEADY = slab(box(4), gray(1), sides=DIFFUSE)
ENDLESS = slab(box(20), gray(1e-5), solver={"iteration": "source", "max_sweeps": 10**9})
STEADY_FILES = {"summary.json", "fields.vtu", "convergence.csv", "checkpoint.bin"}
PICTURES = ["pictures/temperature.png", "pictures/temperature-2.pdf", "pictures/free-paths.svg"]
USERS_FILES = {
    "notes.txt": b"mine",
    "errors.csv": b"quantity,error\nk,3\n",
    "frames/movie.vtu": b"mine",
    "frames/000001.png": b"mine",
    "pictures/temperature-paper.png": b"mine",
    "fourier/notes.txt": b"mine",
    "7/summary.json": b"mine",
}
NO_PICTURE = {"STARBTE_PYTHON": "true"}


def transient(n_steps=4, hot=1):
    case = slab(box(4), gray(1), hot=hot, sides=DIFFUSE)
    return switched_on(case, 0.1 * n_steps, n_steps) | {"output": {"interval": 0.1}}


def run(starbte, case, *options, **settings):
    return starbte("run", starbte.save(case), "-o", "out", *WORKERS, *options, **settings)


def study(starbte, case, *options, **settings):
    return starbte("study", starbte.save(case), "-o", "out", *WORKERS, *options, env=NO_PICTURE, **settings)


def plant(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def visible(folder):
    return {name: data for name, data in contents(folder).items() if "/." not in f"/{name}"}


@pytest.fixture
def out(starbte):
    return starbte.folder / "out"


@pytest.fixture
def full(starbte, out):
    """The files of a run that has written every kind, beside the user's own."""
    run(starbte, transient(hot=2), "--fourier", "--trace")
    plant(out, dict.fromkeys([*PICTURES, "fourier/pictures/probes.png"], b"drawn") | USERS_FILES)
    files = contents(out)
    assert {"probes.csv", "tasks.dot", "frames/000004.vtu", "fourier/frames/000004.vtu"} <= files.keys()
    return files


@pytest.mark.parametrize("launcher", [(), mpirun(2)], ids=["alone", "ranks"])
def test_a_rerun_leaves_only_its_own_files_and_the_users(starbte, out, full, launcher):
    plant(out, dict.fromkeys([".checkpoint.bin.12", "frames/.000009.vtu.12", "fourier/.fields.vtu.3"], b"?"))
    run(starbte, STEADY, "--checkpoint", "off", launcher=launcher)
    files = contents(out)
    assert files.keys() == STEADY_FILES - {"checkpoint.bin"} | USERS_FILES.keys()
    assert USERS_FILES.items() <= files.items()
    assert not (out / "fourier/frames").exists()

    cooling = transient()
    cooling["time"]["initial_temperature"] = {"result": "out"}
    assert "out/checkpoint.bin: cannot read" in starbte.reject(cooling)


def test_files_that_only_have_our_names_stay(starbte, out):
    own = {"probes.csv": b"time,measured\n0,1\n", "tasks.csv": b"to do\n", "study.csv": b"a,b\n"}
    starbte("run", starbte.save(STEADY), "-o", "out/1", *WORKERS)
    plant(out, own)
    before = contents(out)
    for _ in range(2):
        run(starbte, STEADY)
    assert before.items() <= contents(out).items()


def test_a_killed_rerun_never_mixes_two_runs(starbte, out, full):
    """Kills are spread over the time in which the folder changes hands."""
    earlier = {name: data for name, data in full.items() if name not in USERS_FILES}
    chance = random.Random(1)
    for kill in range(12):
        shutil.rmtree(out)
        plant(out, full)
        with running(
            starbte, transient(10**5) if kill % 2 else ENDLESS, "--set", "mesh.box.cells=21"
        ) as process:
            wait_for(lambda: not (out / "summary.json").exists(), process)
            if kill < 2:
                assert any("residual" in line for line in process.stderr)
            time.sleep(chance.uniform(0, 0.002) * (kill // 4))
        left = {name: data for name, data in visible(out).items() if name not in USERS_FILES}
        old = left.items() & earlier.items()
        assert not old or (kill >= 2 and len(old) == len(left))
        run(starbte, STEADY)
        assert contents(out).keys() == STEADY_FILES | USERS_FILES.keys()


@pytest.mark.parametrize(
    ("case", "options", "status"),
    [
        (STEADY, ("--set", "solver.order=0"), 2),
        (STEADY, ("--sched", "nosuch"), 2),
        (STEADY, ("--resume",), 2),
        (slab(box(5), gray(1), solver={"start": "out"}), (), 2),
        (slab(box(4), gray(1), hot=1e300), (), 1),
    ],
    ids=["input", "workers", "resume", "start", "first sweep"],
)
def test_a_run_that_cannot_start_leaves_the_earlier_one_whole(starbte, out, full, case, options, status):
    run(starbte, case, *options, status=status)
    assert contents(out) == full


def test_a_resumed_run_keeps_its_files_but_for_the_pictures(starbte, out, full):
    run(starbte, transient(hot=2), "--set", "time.end=0.6", "--resume")
    files = contents(out)
    assert files.keys() == full.keys() - set(PICTURES) | {"frames/000005.vtu", "frames/000006.vtu"}
    assert all(files[name] == full[name] for name in full if name.startswith(("frames/", "fourier/")))


@pytest.mark.parametrize("launcher", [(), mpirun(2)], ids=["alone", "ranks"])
def test_a_run_starts_from_its_own_folder(starbte, out, launcher):
    run(starbte, STEADY)
    steady = Result(out).cells["temperature"]
    case = transient(1)
    case["time"]["initial_temperature"] = {"result": "out"}
    run(starbte, case, launcher=launcher)
    np.testing.assert_allclose(Result(out).cells["temperature"], steady, atol=1e-6)


def test_a_start_in_its_own_folder_survives_a_kill(starbte, out):
    run(starbte, STEADY)
    steady = Result(out).cells["temperature"]
    case = transient(10**5)
    case["time"]["initial_temperature"] = {"result": "out"}
    with running(starbte, case) as process:
        assert any("residual" in line for line in process.stderr)
    run(starbte, case, "--resume", "--set", "time.end=0.1")
    np.testing.assert_allclose(Result(out).cells["temperature"], steady, atol=1e-6)


def test_a_study_does_not_replace_its_own_start(starbte, out):
    run(starbte, STEADY)
    before = contents(out)
    options = "--set", "solver.start=out", "--vary", "boundaries.xmin.temperature=1,2"
    assert "several runs cannot start from out" in study(starbte, STEADY, *options, status=2).stderr
    assert contents(out) == before


def test_a_long_unfinished_run_is_not_lost_for_want_of_resume(starbte, out):
    run(starbte, STEADY, "--set", "solver.max_sweeps=2", status=3)
    signature, header, arrays = (out / "checkpoint.bin").read_bytes()[:-4].split(b"\n", 2)
    aged = b"\n".join([signature, json.dumps(json.loads(header) | {"seconds": 3600}).encode(), arrays])
    plant(out, {"checkpoint.bin": aged + zlib.crc32(aged).to_bytes(4, "little")})
    before = contents(out)
    assert "--resume continues it" in run(starbte, STEADY, status=2).stderr
    assert contents(out) == before
    run(starbte, STEADY, "--resume")
    plant(out, before)
    run(starbte, STEADY, "--set", "boundaries.xmin.temperature=2")


def test_studies_and_runs_replace_each_other(starbte, out, full):
    def runs(*names):
        return {f"{name}/{file}" for name in names for file in STEADY_FILES} | USERS_FILES.keys()

    study(starbte, transient(1), "--vary", "mesh.box.size=1,2,3,4", "--fourier")
    assert contents(out).keys() & full.keys() == USERS_FILES.keys()
    shutil.rmtree(out / "3")
    plant(out, {"study.png": b"drawn"})
    study(starbte, STEADY, "--vary", "mesh.box.size=1,2")
    assert contents(out).keys() == runs("1", "2") | {"study.csv"}
    assert not (out / "4").exists()

    before = contents(out)
    study(starbte, STEADY, "--vary", "boundaries.xmin.temperature=1e300,1", status=1)
    assert contents(out) == before

    study(starbte, STEADY, "--refine")
    assert contents(out).keys() == runs("given", "finer_angles", "finer_mesh")
    run(starbte, STEADY)
    assert contents(out).keys() == STEADY_FILES | USERS_FILES.keys() - {"errors.csv"}


def test_a_study_that_was_killed_before_its_table_is_replaced(starbte, out):
    study(starbte, STEADY, "--vary", "mesh.box.size=1,2,3")
    with running(starbte, ENDLESS, "--vary", "mesh.box.size=1,2", command="study") as process:
        assert any("residual" in line for line in process.stderr)
    assert visible(out).keys() == {"1/checkpoint.bin"}
    run(starbte, STEADY)
    assert contents(out).keys() == STEADY_FILES


@pytest.mark.parametrize("first", [("run",), ("study", "--vary", "mesh.box.size=1,2")], ids=lambda c: c[0])
def test_a_folder_in_use_is_refused_until_its_run_dies(starbte, out, first):
    with running(starbte, ENDLESS, *first[1:], command=first[0]) as process:
        assert any("residual" in line for line in process.stderr)
        before = contents(out)
        for refused in (
            run(starbte, STEADY, status=2),
            run(starbte, ENDLESS, "--resume", status=2, launcher=mpirun(2)),
            study(starbte, STEADY, "--refine", status=2),
        ):
            assert "out: another run is using this folder" in refused.stderr
        assert contents(out) == before
    run(starbte, STEADY)
    assert contents(out).keys() == STEADY_FILES


def test_a_file_system_without_locks_is_usable(starbte, out):
    source = "#include <errno.h>\nint flock(int file, int how) { errno = ENOSYS; return -1; }\n"
    subprocess.run(
        ["cc", "-shared", "-fPIC", starbte.write("lockless.c", source), "-o", "lockless.so"],
        cwd=starbte.folder,
        check=True,
    )
    lockless = {"LD_PRELOAD": "./lockless.so", "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
    plant(out, {".starbte.lock": b""})
    run(starbte, STEADY, env=lockless)
    assert contents(out).keys() == STEADY_FILES


@pytest.mark.parametrize(
    ("command", "name"),
    [(("run",), "case-results"), (("study", "--vary", "angles.polar=2,4"), "case-study")],
    ids=["run", "study"],
)
def test_a_default_folder_belongs_to_one_case_file(starbte, command, name):
    def solve(path, *options, **settings):
        return starbte(*command, path, *WORKERS, *options, env=NO_PICTURE, **settings)

    for film, size in ("thin", 1), ("thick", 9):
        plant(starbte.folder, {f"{film}/case.yaml": json.dumps(slab(box(4, size=size), gray(1))).encode()})
    folder = starbte.folder / name
    solve("thin/case.yaml", "--set", "mesh.box.cells=5")
    solve(starbte.folder / "thick/../thin/case.yaml")
    before = contents(folder)
    assert "holds the results of thin/case.yaml" in solve("thick/case.yaml", status=2).stderr
    assert contents(folder) == before

    (folder / ".starbte.case").unlink()  # as after a run with -o, or one of release 0.1.0
    assert "may be another case file's" in solve("thick/case.yaml", status=2).stderr
    solve("thin/case.yaml")

    solve("thick/case.yaml", "-o", name)
    solve("thick/case.yaml", "--set", "mesh.box.cells=5")
    assert "holds the results of thick/case.yaml" in solve("thin/case.yaml", status=2).stderr
