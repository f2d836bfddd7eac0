"""Simulates StarBTE on a machine that you describe, with StarPU's SimGrid mode. See docs/simulation.md."""

import argparse
import importlib.util
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from lab import MESHES, PROGRAM, Json
from lab.benchmarks.running import print_table
from lab.simulation import reports, simgrid, studies
from lab.simulation.collectives import EXCHANGES
from lab.simulation.jobs import Job, Models
from lab.simulation.machine import Link, Machine, Refusal, read_machine
from lab.simulation.measure import Host

SHIPPED = Path(__file__).parent
ALLOWED_ERROR = 0.15


class Session:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments, self.scratch = arguments, scratch
        self.machine = read_machine(arguments.machine)

    def case(self, name: str) -> Path:
        if name in studies.CASES:
            return studies.write_case(name, self.arguments.meshes.resolve(), self.scratch)
        return Path(name)

    def models_path(self, case: str) -> Path:
        folder: Path = self.arguments.models
        return folder / f"{Path(case).stem}.json"

    def models(self, case: str) -> Models:
        if not self.models_path(case).exists():
            raise Refusal(f"{self.models_path(case)} does not exist; 'measure' makes it")
        return Models.load(self.models_path(case))

    def host(self, patience: float | None = None) -> Host:
        self.arguments.models.mkdir(parents=True, exist_ok=True)
        return Host(self.arguments.program.resolve(), self.scratch, self.machine.gpu_bytes, patience)

    def simulator(self) -> Path:
        program: Path = self.arguments.simulator or simgrid.build()
        return program.resolve()

    def job(self) -> Job:
        a = self.arguments
        options = (
            f"--{name} {value}" for name in ("sched", "split", "collective") if (value := vars(a)[name])
        )
        return Job(a.workers[0], a.workers[1], a.sweeps, a.ranks, a.rank, a.tile, " ".join(options))


def measure(session: Session) -> None:
    """Measure the kernels of one rank of a job on this machine, and add them to the case's models"""
    name, job, host = session.arguments.case, session.job(), session.host()
    path = session.models_path(name)
    models = Models.load(path) if path.exists() else Models(host.describe())
    if (models.host["cpu"], models.host["gpu"]) != (host.describe()["cpu"], host.gpu):
        raise Refusal(f"{path} was measured on other hardware; name another folder with --models")
    measurement = host.measure(session.case(name), job)
    models.measurements = [*(m for m in models.measurements if m.job != job), measurement]
    models.save(path)
    print(f"{len(measurement.kernels)} kernel times are in {path}")


def run(session: Session) -> None:
    """Simulate one rank of a job"""
    a, job = session.arguments, session.job()
    models, exchanges = session.models(a.case), a.exchange or (EXCHANGES if job.gpus else ["mpi"])
    _, *solves = simgrid.simulate(
        session.simulator(), session.machine, models, session.case(a.case), job, exchanges
    )
    policy = solves[-1]["run"]["scheduler"]
    print_table(f"Simulated milliseconds for {job.sweeps} sweeps, under {policy}", reports.solve_rows(solves))
    print_table("Simulated workers, in the last of those", reports.worker_rows(solves[-1]))
    if a.trace:
        a.trace.write_text(solves[-1]["trace"])


def refresh(session: Session) -> None:
    """Measure all that 'validate' and 'scaling' need on this machine; the latter needs a GPU"""
    host, n_failures = session.host(session.arguments.patience), 0
    for name in session.arguments.cases or (studies.CASES if host.has_gpu else ["triangles"]):
        campaign = studies.Campaign(host, session.case(name), session.models_path(name))
        campaign.run()
        n_failures += campaign.n_failures
    if n_failures:
        raise Refusal(f"{n_failures} of the steps failed; the others are saved")


def validate(session: Session) -> None:
    """Compare real runs with their simulation on the machine that made them"""
    models, case, program = session.models("triangles"), session.case("triangles"), session.simulator()
    host = models.host
    bus = Link(*host["pcie"]) if host["gpu"] else Link(0, 0)
    machine = Machine(host["cores"], 1 if host["gpu"] else 0, host["gpu_bytes"], bus, bus)
    timed = [m for m in models.measurements if "solve" in m.real]
    if not timed:
        raise Refusal(f"{session.models_path('triangles')} holds no timed runs; 'refresh' makes them")
    pairs = [(m, simgrid.simulate(program, machine, models, case, m.job)) for m in timed]
    title = f"Milliseconds on {host['cpu']}, with {host['gpu'] or 'no GPU'}"
    print_table(title, reports.validation_rows(pairs))
    if any(abs(reports.error(m, solves[-1])) > ALLOWED_ERROR for m, solves in pairs):
        raise Refusal(f"the simulation is off by more than {ALLOWED_ERROR:.0%}")


def scale_case(session: Session, program: Path, name: str) -> reports.Scaling:
    models, case = session.models(name), session.case(name)
    jobs = [replace(m.job, cpus=0) for m in studies.slowest_ranks(models)]
    if not jobs or jobs[0].ranks != 1:
        raise Refusal(f"{session.models_path(name)} holds nothing for one rank; 'refresh' measures that")

    def simulate(job: Job) -> list[Json]:
        return simgrid.simulate(program, session.machine, models, case, job, EXCHANGES)[1:]

    with ThreadPoolExecutor(session.arguments.jobs) as pool:
        by_gpus = dict(zip((job.ranks for job in jobs), pool.map(simulate, jobs), strict=True))
    title = f"{name}: simulated milliseconds for {jobs[0].sweeps} sweeps on {models.host['gpu']}"
    print_table(title, reports.scaling_rows(by_gpus))
    return by_gpus


def scaling(session: Session) -> None:
    """Simulate strong scaling with a rank for each GPU, by each exchange"""
    if session.arguments.picture and not importlib.util.find_spec("matplotlib"):
        raise Refusal(f"--picture needs Matplotlib, which {sys.executable} lacks")
    program = session.simulator()
    cases = {
        name: scale_case(session, program, name)
        for name in session.arguments.cases or ("paper", "tetrahedra")
    }
    if session.arguments.picture:
        reports.draw_scaling(cases, session.arguments.picture)


def workers(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d+)\+(\d+)", text)):
        raise argparse.ArgumentTypeError(f"'{text}' is not CPUS+GPUS, such as 14+1")
    return int(match[1]), int(match[2])


def count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for action in (measure, run, refresh, validate, scaling):
        command = commands.add_parser(action.__name__, help=action.__doc__, description=action.__doc__)
        command.set_defaults(action=action)
        add = command.add_argument
        add("--machine", type=Path, default=SHIPPED / "dgx2.toml", help="default: eight DGX-2 nodes")
        add(
            "--models",
            type=Path,
            default=SHIPPED / "h100",
            required=action is measure,
            help="a folder of them",
        )
        add("--meshes", type=Path, default=MESHES, help="where meshes are kept")
        if action in (measure, refresh):
            add("--program", type=Path, default=PROGRAM)
        else:
            add("--simulator", type=Path, help="starbte built for SimGrid; default: build it")
        if action in (measure, run):
            add("case", help=f"a case file, or one of: {', '.join(studies.CASES)}")
            add("--workers", type=workers, default="0+1", help="CPUS+GPUS of each rank; default: 0+1")
            add("--ranks", type=count, default=1)
            add("--rank", type=int, default=0, help="the one to take; default: 0, which has the most beams")
            add("--sweeps", type=count, default=20, help="default: 20")
            add("--tile", default="auto", help="as for starbte")
            for name in ("--sched", "--split", "--collective"):
                add(name, help="as for starbte")
        if action is run:
            add("--exchange", nargs="+", choices=EXCHANGES, help="default: each")
            add("--trace", type=Path, help="write the table of tasks to this file")
        if action is refresh:
            add("--cases", nargs="+", choices=studies.CASES, help="default: all")
            add("--patience", type=count, default=60, help="seconds for one run; default: 60")
        if action is scaling:
            add("--cases", nargs="+", choices=("paper", "tetrahedra"), help="default: both")
            add("--jobs", type=count, default=2, help="simulations at once; default: 2")
            add("--picture", type=Path, help="draw the speed-ups to this file")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            arguments.action(Session(arguments, Path(scratch)))
        except (Refusal, OSError) as failure:
            sys.exit(f"simulate.py: {failure}")
