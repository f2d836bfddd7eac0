"""The tables and the picture. Every time in them is simulated, unless its heading says that it is real."""

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from lab import Json
from lab.benchmarks.running import Row
from lab.simulation.jobs import Measurement
from lab.simulation.simgrid import time_in

PUBLISHED = {"mpi": 68, "cuda-mpi": 97, "nccl": 107}  # the speed-ups of Wen et al. (2020) on 128 GPUs
PARTS = "Solve tasks", "Exchange", "Correction", "Other tasks", "No task"

Scaling = Mapping[int, Sequence[Json]]  # a solve for each exchange, by the number of GPUs


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.0f}" if seconds >= 0.1 else f"{1e3 * seconds:.3g}"


def parts(solve: Json) -> list[float]:
    """They add up to the whole: where tasks overlap, the time counts for the first part."""
    kinds = "solve", "exchange", "correction"
    covered = [0, *(time_in(solve, *kinds[:n]) for n in (1, 2, 3)), time_in(solve), solve["seconds"]["solve"]]
    return [covered[n + 1] - covered[n] for n in range(len(PARTS))]


def exchange_of(solve: Json) -> str:
    run = solve["run"]
    return f"{run['exchange']} {run['collective']}" if time_in(solve, "exchange") > 0 else "none"


def solve_rows(solves: Sequence[Json]) -> Iterator[Row]:
    yield "Exchange", *PARTS, "Whole solve", "MB to GPUs", "MB from GPUs", "MB between GPUs"
    for solve in solves:
        moved = (
            f"{solve['run']['bytes_moved'][way] / 1e6:,.1f}" for way in ("to_gpu", "from_gpu", "between_gpus")
        )
        yield (
            exchange_of(solve),
            *map(milliseconds, parts(solve)),
            milliseconds(solve["seconds"]["solve"]),
            *moved,
        )


def worker_rows(solve: Json) -> Iterator[Row]:
    yield "Worker", "Kind", "Tasks", "Busy"
    for worker in solve["run"]["workers"]:
        busy = worker["busy_seconds"] / solve["seconds"]["solve"]
        yield str(worker["worker"]), worker["kind"], str(worker["tasks"]), f"{busy:.0%}"


def scaling_rows(scaling: Scaling) -> Iterator[Row]:
    yield "GPUs", "Exchange", *PARTS, "Whole solve", "Solve tasks' speed-up", "Speed-up", "Efficiency"
    alone = scaling[1][0]
    for gpus, solves in scaling.items():
        for solve in solves:
            whole = solve["seconds"]["solve"]
            speed_up, of_tasks = alone["seconds"]["solve"] / whole, parts(alone)[0] / parts(solve)[0]
            times = map(milliseconds, [*parts(solve), whole])
            yield (
                str(gpus),
                exchange_of(solve),
                *times,
                f"{of_tasks:.1f}",
                f"{speed_up:.1f}",
                f"{speed_up / gpus:.0%}",
            )


def error(measurement: Measurement, solve: Json) -> float:
    return float(solve["seconds"]["solve"] / statistics.median(measurement.real["solve"]) - 1)


def validation_rows(pairs: Iterable[tuple[Measurement, Sequence[Json]]]) -> Iterator[Row]:
    headings = "Real", "Its range", "Simulated", "Error", "Real first solve", "Simulated first solve", "Error"
    yield "Workers", "Tile", "Sweeps", *headings, "Solve tasks on CPUs, real", "Simulated"
    for measurement, (first, solve) in pairs:
        job, real = measurement.job, measurement.real
        yield (
            f"{job.cpus} CPU + {job.gpus} GPU",
            job.tile,
            str(job.sweeps),
            milliseconds(statistics.median(real["solve"])),
            f"{milliseconds(min(real['solve']))} to {milliseconds(max(real['solve']))}",
            milliseconds(solve["seconds"]["solve"]),
            f"{error(measurement, solve):+.1%}",
            milliseconds(real["true_solve"]),
            milliseconds(first["seconds"]["solve"]),
            f"{first['seconds']['solve'] / real['true_solve'] - 1:+.1%}",
            str(real["tasks"]["cpu"]),
            str(solve["run"]["tasks"]["solve"]["cpu"]),
        )


def draw_scaling(cases: Mapping[str, Scaling], path: Path) -> None:
    from matplotlib.figure import Figure  # only the picture needs it

    figure = Figure(figsize=(4.8 * len(cases), 4), layout="constrained")
    for axes, (name, scaling) in zip(
        figure.subplots(1, len(cases), squeeze=False)[0], cases.items(), strict=True
    ):
        gpus, alone = list(scaling), scaling[1][0]
        axes.plot(gpus, gpus, ":", color="0.6", label="ideal")
        of_tasks = [parts(alone)[0] / parts(scaling[n][0])[0] for n in gpus]
        axes.plot(gpus, of_tasks, "--", color="black", label="solve tasks alone")
        for index, (exchange, published) in enumerate(PUBLISHED.items()):
            times = [scaling[n][index if n > 1 else 0]["seconds"]["solve"] for n in gpus]
            axes.plot(gpus, [times[0] / time for time in times], "o-", color=f"C{index}", label=exchange)
            if name == "paper":
                axes.plot(128, published, "*", color=f"C{index}", label=f"{exchange}, published")
        axes.set(xscale="log", yscale="log", xlabel="GPUs", ylabel="simulated speed-up", title=name)
        axes.set_xticks(gpus, map(str, gpus))
        axes.set_yticks(gpus, map(str, gpus))
        axes.minorticks_off()
        axes.legend(fontsize="small")
    figure.savefig(path, dpi=100)
