"""Where the time of a whole run goes, and how it compares with another solver's."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from lab import Json
from lab.benchmarks import traffic
from lab.benchmarks.running import Bench, Measurement, Row, find_number, measure
from lab.traces import seconds_in
from starbte import Result, read
from starbte.results.trace import Task

PARTS = {
    "Sweeps": ("solve", "band_temperature", "exits", "lattice_temperature"),
    "Preconditioner": ("correction",),
    "Vector work": ("vector",),
    "Exchange": ("exchange",),
}


def times(run: Measurement, tasks: Sequence[Task]) -> Iterator[Row]:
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


def speeds(result: Result, bandwidth: float) -> Iterator[Row]:
    summary, tasks = result.summary, result.tasks
    n_sweeps = max(task.sweep for task in tasks)
    rate = n_sweeps * traffic.updates_per_sweep(summary) / seconds_in(tasks, PARTS["Sweeps"])
    yield "G updates/s", f"{rate / 1e9:.3g}", "while sweeping"
    yield "Bandwidth, GB/s", f"{bandwidth / 1e9:.4g}", "of y += a x on these workers"
    least = {
        "solve": n_sweeps * traffic.sweep_bytes(summary),
        "correction": traffic.correction_bytes(summary),
        "vector": traffic.vector_bytes(summary, result.residuals),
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
    result = read(bench.scratch)
    size = "{cells:,} cells x {bands} bands x {swept_directions} swept directions"
    yield "Figure", "Value", size.format(**run.summary["size"])
    yield from times(run, result.tasks)
    yield from outcome(run.summary)
    loaded = bench.info(*options).host_megabytes
    yield "Peak host MB", f"{run.host_megabytes:.1f}", ""
    yield "Host MB of `starbte info`", f"{loaded:.1f}", ""
    if run.gpu_megabytes:
        yield "Peak GPU MB", f"{run.gpu_megabytes:.0f}", "with CUDA's own context"
    yield from speeds(result, bench.bandwidth(options))
    if beside:
        yield from compare(run, loaded, beside, folder)
