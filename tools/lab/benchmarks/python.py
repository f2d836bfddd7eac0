"""What the Python package adds to a solve, in time and in memory.

Run as a module, it measures one loop in an interpreter that has nothing else, and prints the figures.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import starbte
from lab import ROOT, Json
from lab.benchmarks.running import Bench, Row, measure
from lab.cases import SILICON, grid, line, slab

WORKERS = {"one core": (1, 0), "GPU": (0, 1)}
SOURCE = {"sources": [{"power_density": 1e14}]}


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def loop(case: Json, n_solves: int, renews: bool, cpus: int, gpus: int) -> Json:
    """Each turn changes the loads, or makes a new model, and then solves and reads the result."""
    model = starbte.Model(case)
    solves, additions, megabytes = [], [], []
    for turn in range(n_solves):
        if renews:
            model = starbte.Model(case)
        model.set("sources.0.power_density", 1e14 + 1e11 * turn)
        model.set_power_density(1e20 * model.centres[:, 0])
        start = time.perf_counter()
        result = model.solve(cpus=cpus, gpus=gpus, progress=False)
        assert len(result.temperature) == len(result.heat_flux)
        whole = time.perf_counter() - start
        seconds = result.summary["seconds"]
        solves.append(seconds["solve"])
        additions.append(whole - seconds["solve"])
        megabytes.append(resident_megabytes())
    return {
        "cells": len(model.volumes),
        "solve": statistics.median(solves),
        "added": statistics.median(additions),
        "megabytes": [megabytes[n_solves // 10], megabytes[-1]],
    }


def python(bench: Bench, quick: bool) -> Iterator[Row]:
    yield (
        "Cells",
        "Workers",
        "Each turn",
        "Turns",
        "Solve, ms",
        "Added, ms",
        "MB after a tenth, and at the end",
    )
    settings = f"STARBTE={bench.program}", f"PYTHONPATH={ROOT / 'tools'}:{os.environ.get('PYTHONPATH', '')}"
    loops = (line(100), 1000, False), (line(100), 1000, True), (grid(100), 10, False)
    for workers in bench.workers:
        for mesh, n_solves, renews in loops:
            n_solves = 2 if quick else n_solves
            request = json.dumps([slab(mesh, SILICON) | SOURCE, n_solves, renews, *WORKERS[workers]])
            command = ["env", *settings, sys.executable, "-m", __name__, request]
            figures = json.loads(measure(command, limit=bench.limit).output)
            yield (
                f"{figures['cells']:,}",
                workers,
                "a new model" if renews else "new loads",
                f"{n_solves:,}",
                f"{1e3 * figures['solve']:.3g}",
                f"{1e3 * figures['added']:.2f}",
                ", ".join(f"{each:.1f}" for each in figures["megabytes"]),
            )


if __name__ == "__main__":
    print(json.dumps(loop(*json.loads(sys.argv[1]))))
