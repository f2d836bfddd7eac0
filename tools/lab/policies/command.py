"""Runs one case under each policy x tile x mix of workers, and compares the times.

  tools/study.py case.yaml --policies resident dmdas lws --tiles auto 4x8 --workers 8+0 0+1 7+1

It writes study.csv, comparison.png, and gantt.png of the fastest and the slowest. It needs matplotlib.
"""

import argparse
import csv
import itertools
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lab import PROGRAM, Json
from lab.policies.plots import Bar, draw_comparison, draw_gantt
from starbte import Result, read


@dataclass(frozen=True)
class Workers:
    cpus: int
    gpus: int

    @staticmethod
    def parse(text: str) -> "Workers":
        match = re.fullmatch(r"(\d+)\+(\d+)", text)
        if not match:
            raise argparse.ArgumentTypeError(f"'{text}' is not CPUS+GPUS, such as 7+1")
        return Workers(int(match[1]), int(match[2]))

    @property
    def options(self) -> list[str]:
        return ["--cpus", str(self.cpus), "--gpus", str(self.gpus)]


@dataclass
class Trial:
    policy: str
    tile: str
    workers: Workers
    summaries: list[Json] = field(default_factory=list)

    @property
    def options(self) -> list[str]:
        return ["--sched", self.policy, "--tile", self.tile, *self.workers.options]

    @property
    def label(self) -> str:
        return f"{self.policy}, tile {self.tile}, {self.workers.cpus} CPU + {self.workers.gpus} GPU"

    def seconds(self, part: str) -> list[float]:
        return [summary["seconds"][part] for summary in self.summaries]


class Study:
    def __init__(self, program: Path, case: Sequence[str], scratch: Path) -> None:
        self.program, self.case, self.scratch = program, case, scratch
        self.speeds: dict[Workers, float] = {}

    def call(self, command: str, *options: str) -> str:
        process = subprocess.run(
            [self.program, command, *self.case, "--quiet", *options], capture_output=True, text=True
        )
        if process.returncode not in (0, 3):  # a case may be cut short on purpose, by solver.max_sweeps
            print(process.stderr, end="", file=sys.stderr)
            sys.exit(process.returncode)
        return process.stdout

    def solve(self, trial: Trial, *options: str) -> Result:
        """Its files last until the next solve."""
        self.call("run", *trial.options, "-o", str(self.scratch), *options)
        return read(self.scratch)

    def speed(self, worker: Workers) -> float:
        """Sweeps a second of one worker by itself, with the default tile: the best of three."""
        if worker not in self.speeds:
            timings = [json.loads(self.call("bench", *worker.options, "--sweeps", "3")) for _ in range(3)]
            self.speeds[worker] = 1 / min(timing["seconds_per_sweep"] for timing in timings)
        return self.speeds[worker]

    def bound(self, workers: Workers, sweeps: int) -> float:
        """Seconds that the sweeps would take if every worker ran at its own speed, and none waited."""
        shares = (workers.cpus, Workers(1, 0)), (workers.gpus, Workers(0, 1))
        return sweeps / sum(count * self.speed(one) for count, one in shares if count > 0)


def tabulate(study: Study, trial: Trial, repeat: int) -> Json:
    summary = trial.summaries[repeat]
    run = summary["run"]
    busy, idle = (sum(worker[key] for worker in run["workers"]) for key in ("busy_seconds", "idle_seconds"))
    return {
        "policy": run["scheduler"],
        "tile": trial.tile,
        "cpus": trial.workers.cpus,
        "gpus": trial.workers.gpus,
        "repeat": repeat + 1,
        "sweeps": summary["sweeps"],
        "solve_seconds": summary["seconds"]["solve"],
        "sweep_seconds": summary["seconds"]["sweeps"],
        "bound_seconds": study.bound(trial.workers, summary["sweeps"]),
        "cpu_solves": run["tasks"]["solve"]["cpu"],
        "gpu_solves": run["tasks"]["solve"]["cuda"],
        "busy_share": busy / (busy + idle),
        "bytes_moved": sum(run["bytes_moved"].values()),
    }


def report(study: Study, trials: list[Trial], folder: Path) -> None:
    trials.sort(key=lambda trial: statistics.median(trial.seconds("solve")))
    rows = [tabulate(study, trial, repeat) for trial in trials for repeat in range(len(trial.summaries))]
    with (folder / "study.csv").open("w", newline="") as table:
        writer = csv.DictWriter(table, rows[0])
        writer.writeheader()
        writer.writerows(rows)

    bars = [
        Bar(
            t.label, t.seconds("solve"), t.seconds("sweeps"), study.bound(t.workers, t.summaries[0]["sweeps"])
        )
        for t in trials
    ]
    print(f"{'solve s':>9} {'sweeps s':>9} {'bound s':>9}")
    for bar in bars:
        solve, sweeps = statistics.median(bar.solve), statistics.median(bar.sweeps)
        print(f"{solve:9.4f} {sweeps:9.4f} {bar.bound:9.4f}  {bar.label}")
    draw_comparison(bars, folder / "comparison.png")
    extremes = {trial.label: trial for trial in (trials[0], trials[-1])}
    traces = {label: study.solve(trial, "--trace").tasks for label, trial in extremes.items()}
    draw_gantt(traces, folder / "gantt.png")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("case")
    parser.add_argument("--policies", nargs="+", default=["resident", "dmdas", "lws"], metavar="NAME")
    parser.add_argument("--tiles", nargs="+", default=["auto"], metavar="BxD")
    parser.add_argument("--workers", nargs="+", type=Workers.parse, metavar="CPUS+GPUS", help="default: all")
    parser.add_argument("--set", action="append", default=[], metavar="key.path=value")
    parser.add_argument("--warm-up", type=int, default=1, help="untimed runs, which calibrate the models")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--program", type=Path, default=PROGRAM)
    parser.add_argument("-o", "--output", type=Path, default=Path("study"), metavar="DIR")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    return arguments


def all_workers(program: Path) -> Workers:
    info = subprocess.run([program, "info"], capture_output=True, text=True, check=True).stdout
    cpus, gpus = re.findall(r"(\d+) CPU and (\d+) GPU workers", info)[0]
    return Workers(int(cpus), int(gpus))


def main() -> None:
    arguments = parse_arguments()
    arguments.output.mkdir(parents=True, exist_ok=True)
    mixes = arguments.workers or [all_workers(arguments.program)]
    trials = [Trial(*choice) for choice in itertools.product(arguments.policies, arguments.tiles, mixes)]
    case = [arguments.case, *(f"--set={setting}" for setting in arguments.set)]
    with tempfile.TemporaryDirectory() as scratch:
        study = Study(arguments.program, case, Path(scratch))
        # Round by round, so that a machine that slows down affects all trials alike.
        for repeat in range(-arguments.warm_up, arguments.repeats):
            print("warming up" if repeat < 0 else f"repeat {repeat + 1}", file=sys.stderr)
            for trial in trials:
                summary = study.solve(trial).summary
                trial.summaries += [summary] if repeat >= 0 else []
        report(study, trials, arguments.output)
