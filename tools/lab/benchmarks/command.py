"""Measures StarBTE's speed and memory, and prints the tables of docs/performance.md.

devices     one build, or two in turn, on real devices: times, answers, phases, kernels' shares and memory
targets     a small gray case on a GPU, and the cost of tenfold cells, bands or directions
size        time and memory of a whole solve, as the cells grow tenfold
tiles       what a GPU takes to sweep a few directions of a million tetrahedra, beside all 128
angles      what automatic angles cost, beside the 4 x 4 that they start from
solids      what as many Fourier cells as swept ones add to a sweep and its preconditioner
warm        what a rise of 200 K costs, beside the linear solve
growth      time and memory, as the boundaries, study values, sources, probes or materials grow tenfold
python      what a call from Python adds to a solve, and the memory of 1,000 solves in a loop
paper       the benchmark of Wen et al. (2020): BiCGSTAB and the sweep, on one core and on a GPU
mixed       the default mix of CPUs and a GPU, beside the GPU alone
scaling     strong scaling of a whole 3D solve over ranks of one worker each
throughput  a device on ranks and on workers, beside as many separate processes: time and memory
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from lab import MESHES, PROGRAM
from lab.benchmarks import studies, throughput
from lab.benchmarks.angles import angles
from lab.benchmarks.costs import solids, tiles, warm
from lab.benchmarks.devices import traffic
from lab.benchmarks.devices.command import add_options, check_options, devices
from lab.benchmarks.growth import growth
from lab.benchmarks.python import python
from lab.benchmarks.running import FAILURES, Bench, Row, hardware, print_table
from lab.benchmarks.speed import GROUPS, speed
from lab.cases import SILICON

TABLES: dict[str, Callable[[Bench, argparse.Namespace], Iterator[Row]]] = {
    "targets": lambda bench, given: speed(bench, given.rows),
    "size": lambda bench, _: studies.size(bench),
    "tiles": lambda bench, given: tiles(bench, given.quick),
    "angles": lambda bench, given: angles(bench, {"table": str(given.table.resolve())}),
    "solids": lambda bench, _: solids(bench),
    "warm": lambda bench, _: warm(bench),
    "growth": lambda bench, _: growth(bench),
    "python": lambda bench, given: python(bench, given.quick),
    "paper": lambda bench, given: studies.paper(bench, given.quick),
    "mixed": lambda bench, given: studies.mixed(bench, given.quick),
    "scaling": lambda bench, _: studies.scaling(bench),
    "throughput": throughput.throughput,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=traffic.__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("benchmarks", nargs="+", choices=["devices", *TABLES])
    add("--program", type=Path, default=PROGRAM)
    add("--meshes", type=Path, default=MESHES, help="where meshes and imported cases are kept")
    add("--table", type=Path, default=SILICON["table"], help="angles: the wire's band table")
    add("--limit", type=float, metavar="SECONDS", help="give up on any run of StarBTE that takes longer")
    add(
        "--quick",
        action="store_true",
        help="devices, tiles, python, throughput: small; paper: only the largest mesh; mixed: no repeats",
    )
    add("--rows", nargs="+", choices=GROUPS, default=list(GROUPS), help="targets: only these")
    add_options(parser)
    throughput.add_options(parser)
    arguments = parser.parse_args()
    check_options(parser, arguments)
    throughput.check_options(parser, arguments)
    return arguments


def run(name: str, scratch: Path, arguments: argparse.Namespace) -> bool:
    """Whether its figures are complete."""
    try:
        bench = Bench(arguments.program.resolve(), arguments.meshes.resolve(), scratch, arguments.limit)
        if name == "devices":
            return devices(bench, arguments)
        print_table(f"{name}: {hardware(bench)}", TABLES[name](bench, arguments))
    except FAILURES as error:
        print(f"benchmark: {error}", file=sys.stderr)
        return False
    return True


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        complete = [run(name, Path(scratch), arguments) for name in arguments.benchmarks]
    sys.exit(0 if all(complete) else 1)
