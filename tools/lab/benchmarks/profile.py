"""Where the time of a whole run goes, and how it compares with another solver's."""

import csv
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from lab import Json
from lab.benchmarks import traffic
from lab.benchmarks.running import Bench, Measurement, Row, find_number, measure

Table = Sequence[Mapping[str, str]]

PARTS = {
    "Sweeps": ("solve", "band_temperature", "exits", "lattice_temperature"),
    "Correction": ("correction",),
    "Vector work": ("vector",),
    "Exchange": ("exchange",),
}


def read_table(path: Path) -> Table:
    return list(csv.DictReader(path.read_text().splitlines()))


def seconds_in(tasks: Table, kinds: Collection[str]) -> float:
    """The time during which any worker ran a task of these kinds."""
    total, reached = 0.0, -math.inf
    for start, end in sorted((float(t["start"]), float(t["end"])) for t in tasks if t["kind"] in kinds):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


def times(run: Measurement, tasks: Table) -> Iterator[Row]:
    parts = {name: seconds_in(tasks, kinds) for name, kinds in PARTS.items()}
    seconds, output = run.summary["seconds"], find_number("writing", run.output)
    parts = {
        "Set-up": seconds["setup"],
        **parts,
        "Between tasks, and the checkpoint": seconds["solve"] - sum(parts.values()),
        "Output": output,
        "Start and exit": run.seconds - seconds["total"] - output,
        "Whole process": run.seconds,
    }
    for name, part in parts.items():
        yield f"{name}, s", f"{part:.4f}", f"{part / run.seconds:.0%} of the process"


def speeds(bench: Bench, summary: Json, tasks: Table, bandwidth: float) -> Iterator[Row]:
    n_sweeps = max(int(task["sweep"]) for task in tasks)
    rate = n_sweeps * traffic.updates_per_sweep(summary) / seconds_in(tasks, PARTS["Sweeps"])
    yield "G updates/s", f"{rate / 1e9:.3g}", "while sweeping"
    yield "Bandwidth, GB/s", f"{bandwidth / 1e9:.4g}", "of y += a x on these workers"
    residuals = [float(row["residual"]) for row in read_table(bench.scratch / "convergence.csv")]
    least = {
        "solve": n_sweeps * traffic.sweep_bytes(summary),
        "correction": traffic.correction_bytes(summary),
        "vector": traffic.vector_bytes(summary, residuals),
    }
    for kind, n_bytes in least.items():
        if seconds := seconds_in(tasks, [kind]):
            note = f"{n_bytes / seconds / bandwidth:.1%} of the bandwidth: {n_bytes / 1e6:.4g} MB at least"
            yield f"Kernel {kind}, GB/s", f"{n_bytes / seconds / 1e9:.4g}", note


def outcome(summary: Json) -> Iterator[Row]:
    yield "Sweeps", str(summary["sweeps"]), "converged" if summary["converged"] else "NOT CONVERGED"
    tolerance = summary["case"]["solver"]["tolerance"]
    yield "Residual", f"{summary['residual']:.2g}", f"the tolerance is {tolerance:g}"
    yield "Energy imbalance", f"{summary['energy_imbalance']:.2g}", ""
    yield "Highest temperature, K", f"{summary['temperature']['max']:.7g}", ""
    if "effective" in summary["conductivity"]:
        yield "Conductivity, W/m/K", f"{summary['conductivity']['effective']:.7g}", ""


def compare(run: Measurement, loaded_megabytes: float, command: str, folder: Path) -> Iterator[Row]:
    other = measure(["sh", "-c", command], folder=folder)
    yield "Beside: whole process, s", f"{other.seconds:.4f}", f"`{command}`".replace("|", r"\|")
    yield "Beside: peak host MB", f"{other.host_megabytes:.1f}", ""
    yield "Its time over ours", f"{other.seconds / run.seconds:.4g}", ""
    net = run.host_megabytes - loaded_megabytes
    ratio = f"{other.host_megabytes / net:.4g}" if net > 0 else "unknown"
    yield "Its memory over ours", ratio, "ours without what `starbte info` takes"


def profile(
    bench: Bench, case: Json | Path, options: Sequence[str], beside: str | None, folder: Path
) -> Iterator[Row]:
    run = bench.solve(case, options, trace=True)
    tasks = read_table(bench.scratch / "tasks.csv")
    size = "{cells:,} cells x {bands} bands x {swept_directions} swept directions"
    yield "Figure", "Value", size.format(**run.summary["size"])
    yield from times(run, tasks)
    yield from outcome(run.summary)
    loaded = bench.info(*options).host_megabytes
    yield "Peak host MB", f"{run.host_megabytes:.1f}", ""
    yield "Host MB of `starbte info`", f"{loaded:.1f}", ""
    if run.gpu_megabytes:
        yield "Peak GPU MB", f"{run.gpu_megabytes:.0f}", "with CUDA's own context"
    yield from speeds(bench, run.summary, tasks, bench.bandwidth(options))
    if beside:
        yield from compare(run, loaded, beside, folder)
