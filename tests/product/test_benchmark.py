"""tools/benchmark.py on tiny cases. Nothing here depends on how fast the machine is."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from harness import BINARY, PATIENCE, ROOT
from lab.benchmarks.costs import tiles
from lab.benchmarks.devices.cases import NAMED
from lab.benchmarks.devices.traffic import sweep_bytes
from lab.benchmarks.growth import COUNTS
from lab.benchmarks.pages import held_together, parse_mappings
from lab.benchmarks.python import python
from lab.benchmarks.running import ONE_CORE, Bench, measure
from lab.cases import FOUR_BANDS, cube_file, line, slab
from starbte import read

OF_GIFTBTE = {"finfet-gpu", "holey-gpu", "cross-plane", "finfet", "million"}
PHASES = "setup", "solve", "writing", "start and exit"


def devices(folder, *options, status=0, **variables):
    """What the command prints, and the figures of each case. It has no data unless it is given some."""
    saved = folder / "figures.json"
    command = [sys.executable, ROOT / "tools/benchmark.py", "devices", "--program", BINARY, "--quick"]
    command += ["--on", "core", "--meshes", "inputs", "--json", saved, *options]
    env = os.environ | {"STARBTE_DATA": ""} | variables
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr, json.loads(saved.read_text())["cases"] if saved.exists() else None


def rows_of(output):
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in output.splitlines() if "| " in line)
    return {name: cells for name, *cells in rows}


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.mark.slow
def test_two_builds_take_turns_and_their_figures_are_consistent(starbte, tmp_path):
    case = str(tmp_path / starbte.save(slab(cube_file(3, tmp_path), FOUR_BANDS, 2, 2)))
    old, new = (
        script(tmp_path / name, f'[ "$1" = run ] && echo {name} >> turns\nexec {BINARY} "$@"')
        for name in ("old", "new")
    )
    output, cases = devices(
        tmp_path,
        *("--program", new, "--against", old, "--case", case, "--repeats", "3"),
        *("--set", "boundaries.xmin.temperature=302", "--set-old", "angles.polar=1"),
        *("--beside", case, f"{sys.executable} -c \"b'x' * 100_000_000\" && echo beside >> turns"),
    )
    assert (tmp_path / "turns").read_text().split() == ["old", "new"] * 3 + ["beside"]

    figures, rows = cases[case], rows_of(output)
    medians = [sorted(figures["runs"][name], key=lambda run: run["seconds"])[1] for name in ("old", "new")]
    assert figures["speedup"] == medians[0]["seconds"] / medians[1]["seconds"]
    assert rows["Whole process, s"][2] == rows[case][2] == f"{figures['speedup']:.2f}"
    assert rows["Swept directions"][:2] == ["16", "32"]
    assert 100 < figures["beside"]["host_megabytes"] < 200

    for column, run in enumerate(medians):
        phases, answers = run["phases"], run["answers"]
        assert min(phases.values()) >= 0
        assert sum(phases[name] for name in PHASES) == pytest.approx(run["seconds"], abs=1e-3)
        assert 301 < answers["peak"] < 302 and answers["residual"] < 1e-6
        assert f"{answers['conductivity']:.6g} W/m/K" in rows[case][-1]
        assert (
            rows["Beside: its time over ours"][column]
            == f"{figures['beside']['seconds'] / run['seconds']:.4g}"
        )

        unknowns = 162 * 4 * run["size"]["swept_directions"] * 4  # a tetrahedron has 4
        least = unknowns * (8 * run["sweeps"] - 4 * run["single_sweeps"])
        assert run["bytes_per_second"]["solve"] * phases["solve: solve tasks"] == pytest.approx(least)
        for kind in "solve", "correction", "vector":
            share = run["bytes_per_second"][kind] / figures["bandwidth"]
            assert rows[f"Kernel {kind}, of the bandwidth"][column] == f"{share:.1%}"


def test_a_single_precision_sweep_moves_half_the_bytes():
    summary = {"size": {"cells": 10, "bands": 2, "swept_directions": 4}, "run": {"sizes": {"nodes": 30}}}
    assert [sweep_bytes(summary, 2, n_single) for n_single in (0, 1, 2)] == [3840, 2880, 1920]


@pytest.mark.slow
def test_every_case_runs_or_says_that_it_lacks_data(tmp_path):
    output, cases = devices(tmp_path, "--case", "gpu", "core", "million")
    assert cases.keys() == NAMED.keys()
    assert {name for name in cases if "skipped" in cases[name]} == OF_GIFTBTE
    assert all(rows_of(output)[name][-1].startswith("skipped: needs giftbte/") for name in OF_GIFTBTE)
    runs = {name: cases[name]["runs"]["new"][0] for name in cases.keys() - OF_GIFTBTE}
    assert {name for name in runs if not runs[name]["updates_per_second"]} == {"transistor-default"}


@pytest.mark.slow
def test_a_prepared_folder_serves_elsewhere_without_gmsh_or_data(tmp_path, data):
    chosen = "--case", "holey-gpu", "cross-plane", "finfet", "sweep-1", "million"
    devices(tmp_path, *chosen, "--prepare", "--data", data)
    shutil.move(tmp_path / "inputs", tmp_path / "carried")
    script(tmp_path / "gmsh", "exit 1")
    _, cases = devices(tmp_path, *chosen, "--meshes", "carried", PATH=f"{tmp_path}:{os.environ['PATH']}")
    bands = {name: case["runs"]["new"][0]["size"]["bands"] for name, case in cases.items()}
    assert bands == dict.fromkeys(chosen[1:], 15) | {"sweep-1": 16}


@pytest.mark.slow
def test_a_bad_case_fails_the_command_but_not_the_others(tmp_path):
    (tmp_path / "bad.yaml").write_text("mesh: 1\n")
    (tmp_path / "short.yaml").write_text(json.dumps(slab(line(20), FOUR_BANDS, max_sweeps=2)))
    output, cases = devices(tmp_path, "--case", "bad.yaml", "sweep-1", status=1)
    assert "bad.yaml:1" in cases["bad.yaml"]["failed"] and "runs" in cases["sweep-1"]
    output, _ = devices(tmp_path, "--case", "short.yaml", status=1)
    assert rows_of(output)["short.yaml"][-1] == "NOT CONVERGED"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--case", "transistors"), "none of core, gpu"),
        (("--case", "pulse", "--beside", "finfet", "true"), "'finfet' among its cases"),
        (("--set-old", "solver.order=1"), "needs --against"),
        (("--repeats", "0"), "at least 1"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, cause):
    assert cause in devices(tmp_path, *options, status=2)[0]


@pytest.mark.parametrize(("before", "during", "mebibytes"), [(100, "300 1100 200", 1000), ("N/A", "N/A", 0)])
def test_gpu_memory_is_the_peak_over_what_was_in_use(tmp_path, monkeypatch, before, during, mebibytes):
    watch = f"printf '%s\\n' {during}; touch {tmp_path}/sampled"
    script(tmp_path / "nvidia-smi", f'case "$*" in *--loop*) {watch};; *) echo {before};; esac')
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    wait = "until [ -e sampled ]; do sleep 0.01; done"
    cost = measure(["sh", "-c", wait], on_gpu=True, folder=tmp_path, limit=PATIENCE)
    assert cost.gpu_megabytes == pytest.approx(mebibytes * 2**20 / 1e6)


@pytest.mark.parametrize("command", COUNTS, ids=lambda command: command.__name__)
def test_each_case_of_growth_solves(starbte, tmp_path, command):
    _, *arguments = command(Bench(BINARY, tmp_path, tmp_path), 4)
    starbte(*arguments, *ONE_CORE, "-o", "results")
    summaries = [read(path.parent).summary for path in tmp_path.glob("results/**/summary.json")]
    assert summaries and all(summary["converged"] for summary in summaries)


def throughput(folder, *options, status=0):
    command = [sys.executable, ROOT / "tools/benchmark.py", "throughput", "--program", BINARY, "--quick"]
    env = os.environ | {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    command += ["--meshes", folder, "--cores", "1", *options]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.slow
def test_throughput_solves_one_case_in_each_way(tmp_path):
    rows = rows_of(throughput(tmp_path))
    assert list(rows)[1:] == ["1 processes", "1 ranks", "1 workers"]
    assert rows["1 processes"][1] == "100%"
    assert rows["1 processes"][2:4] == rows["1 ranks"][2:4] == rows["1 workers"][2:4]

    rows = rows_of(throughput(tmp_path, "--separate", "1000", "--jobs", "workers"))
    assert list(rows)[1:] == ["1 processes, as given", "1 workers"]
    seconds, share = rows["1 workers"][:2]
    assert float(share[:-1]) == pytest.approx(1e5 / float(seconds), rel=0.1)
    assert "cores are needed" in throughput(tmp_path, "--cores", "100000", status=1)


@pytest.mark.parametrize("share", [4, 8], ids=["Linux", "gVisor"])
def test_pages_that_two_ranks_share_count_once(share):
    smaps = (
        "1000-3000 rw-p 00000000 00:00 0 \nSize: 8 kB\nRss: 8 kB\nPss: 8 kB\nPss_Dirty: 8 kB\n"
        f"3000-5000 rw-s 00000000 00:19 7 /dev/shm/mesh\nSize: 8 kB\nRss: 8 kB\nPss: {share} kB\n"
    )
    assert held_together(2 * list(parse_mappings(smaps))) == 3 * 8192


def test_tiles_are_timed_in_both_precisions(tmp_path):
    rows = list(tiles(Bench(BINARY, tmp_path, tmp_path), quick=True))[1:]
    assert [row[0] for row in rows] == ["128", "32", "16", "8", "4", "2", "1"]
    assert all(float(figure) > 0 for row in rows for figure in row)


@pytest.mark.slow
def test_calls_from_python_are_timed(tmp_path):
    rows = list(python(Bench(BINARY, tmp_path, tmp_path), quick=True))[1:]
    assert [row[0] for row in rows[:3]] == ["100", "100", "20,000"]
    assert all(float(row[4]) > 0 and float(row[5]) > 0 for row in rows)
