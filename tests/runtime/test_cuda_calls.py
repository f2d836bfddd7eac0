"""The calls to CUDA and NCCL on a node of 16 GPUs, as stand_in/cuda.c logs them. No kernel runs."""

import json
import re
import shlex
import socket

import pytest

from cases import DIFFUSE, box, gray, silicon, slab
from harness import BINARY, mpirun

STAND_IN = BINARY.parent / "cuda_stand_in.so"
CASE = slab(box(4, 4), gray(1), angles={"polar": 2, "azimuthal": 16})

pytestmark = pytest.mark.skipif(not STAND_IN.exists(), reason="this build has no CUDA or no NCCL")


class Node:
    """A machine that has never run StarPU. A rank's settings are its own variables."""

    def __init__(self, starbte):
        self.starbte, self.log, self.home = starbte, starbte.folder / "log", starbte.folder / "home"
        self.log.mkdir()
        self.home.mkdir()

    def launch(self, ranks, everywhere):
        shared = {"STAND_IN_LOG": self.log, "STAND_IN_GPUS": 16, "XDG_CACHE_HOME": self.home}
        script = "case ${OMPI_COMM_WORLD_RANK:-0} in\n"
        for rank, own in enumerate(ranks):
            variables = shared | everywhere | own | {"LD_PRELOAD": STAND_IN}
            settings = shlex.join(f"{name}={value}" for name, value in variables.items())
            script += f'{rank}) exec env {settings} "$@";;\n'
        ranks = mpirun(len(ranks)) if len(ranks) > 1 else []
        return ["timeout", "200", *ranks, "sh", "-c", script + "esac", "sh"]  # a hang is status 124

    def run(self, *options, cpus=0, ranks=({},), status=0, **everywhere):
        arguments = "run", self.starbte.save(CASE), "--cpus", cpus, *options
        return self.starbte(*arguments, launcher=self.launch(ranks, everywhere), status=status)

    def info(self, *options, ranks=({},), status=0, **everywhere):
        return self.starbte("info", *options, launcher=self.launch(ranks, everywhere), status=status)

    def calls(self, rank=0):
        log = self.log / str(rank)
        return log.read_text().splitlines() if log.exists() else []

    def opened(self, rank=0):
        return sorted(int(call.split()[1]) for call in self.calls(rank) if call.startswith("open"))


@pytest.fixture
def node(starbte):
    return Node(starbte)


def nccl_job(gpu):
    return [f"{call} {gpu}" for call in ("open", "connect", "exchange", "disconnect")]


def showing(*lists):
    return [{"CUDA_VISIBLE_DEVICES": gpus} for gpus in lists]


def faults(*names):
    return [{"STAND_IN_FAULT": name} for name in names]


def test_first_job_with_a_rank_for_each_gpu(node):
    node.run(ranks=[{}] * 16)
    assert [node.calls(rank) for rank in range(16)] == [nccl_job(gpu) for gpu in range(16)]


def test_first_job_with_all_gpus_in_one_rank(node):
    node.run()
    assert sorted(node.calls()) == sorted(f"open {gpu}" for gpu in range(16))


def test_ranks_that_see_different_numbers_of_gpus(node):
    node.run("--gpus", 1, ranks=showing("3", "5,6,7"))
    assert [node.calls(0), node.calls(1)] == [nccl_job(3), nccl_job(5)]


def test_bus_files_of_other_hardware_are_left_alone(node):
    stored = node.home / f".starpu/sampling/bus/{socket.gethostname().partition('.')[0]}.config"
    stored.parent.mkdir(parents=True)
    stored.write_text("999\n1\n2\n")
    node.run("--gpus", 1, ranks=[{}] * 2)
    assert [node.calls(0), node.calls(1)] == [nccl_job(0), nccl_job(8)]
    assert [file.read_text() for file in stored.parent.iterdir()] == ["999\n1\n2\n"]


def test_a_home_that_cannot_be_written(node):
    node.run("--gpus", 1, "--sched", "dmdas", ranks=[{}] * 2, XDG_CACHE_HOME="/dev/null", TMPDIR=node.home)
    assert [node.calls(0), node.calls(1)] == [nccl_job(0), nccl_job(8)]


def test_buses_are_measured_on_request_before_nccl_connects(node):
    node.run(ranks=showing("0", "1"), STARPU_BUS_CALIBRATE=1)
    assert "reset 1" in node.calls(1)
    assert node.calls(1)[-4:] == nccl_job(1)


def test_a_gpu_has_one_worker(node):
    refusal = node.run("--gpus", 1, status=2, STARPU_NWORKER_PER_CUDA=2)
    assert "STARPU_NWORKER_PER_CUDA must be 1" in refusal.stderr


def test_cpus_alone_touch_no_gpu(node):
    node.run("--gpus", 0, cpus=1)
    assert node.calls() == []


@pytest.mark.parametrize(("cpus", "options"), [(0, ()), (1, ("--tile", "1x1", "--sched", "eager"))])
def test_memory_is_pinned_through_a_ranks_own_gpu(node, cpus, options):
    """Shared tiles have the CPU workers pin memory too."""
    node.run("--exchange", "mpi", *options, cpus=cpus, ranks=[{}] * 2, STAND_IN_GPUS=2)
    assert [node.calls(0), node.calls(1)] == [["open 0"], ["open 1"]]


def test_schedules_are_sent_straight_to_a_gpu(node):
    launcher = node.launch(showing("3"), {"STARBTE_REQUIRE_GPU": 1})
    node.starbte(program=BINARY.parents[1] / "tests/test_resident", launcher=launcher)
    assert node.calls() == ["open 3"]


@pytest.mark.parametrize(("workers", "calls"), [(0, ["open 5"]), (1, ["open 5", "open 0"])])
def test_a_host_program_keeps_its_gpu(node, workers, calls):
    host = {"program": BINARY.parent / "cuda_host", "launcher": node.launch([{}], {})}
    node.starbte(5, workers, node.starbte.save(CASE), **host)
    assert node.calls() == calls


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        ("old driver", r"the NVIDIA driver supports CUDA 11\.4, .* Update the driver"),
        ("no fabric manager", r"CUDA cannot start: system not yet initialized\. Check the driver"),
        ("no code", r"no code that runs on GPU 8 .* -DCMAKE_CUDA_ARCHITECTURES=70"),
        ("new ptx", r"no code that runs on GPU 8 .* -DCMAKE_CUDA_ARCHITECTURES=70"),
        ("busy", r"cannot open GPU 8 .* CUDA_VISIBLE_DEVICES"),
    ],
)
def test_a_gpu_that_cannot_be_used_ends_the_job(node, fault, advice):
    messages = node.info(ranks=faults("", fault), status=1).stderr
    assert len(re.findall(rf"starbte: .*{advice}.* --gpus 0 .*\(on rank 1\)", messages)) == 1
    assert ", 0 CUDA" in node.info("--gpus", 0, STAND_IN_FAULT=fault).stdout


@pytest.mark.parametrize("machine", [{"STAND_IN_GPUS": 0}, {"CUDA_VISIBLE_DEVICES": ""}])
@pytest.mark.parametrize("fault", ["", "old driver"])
def test_a_machine_without_gpus_runs_on_cpus(node, machine, fault):
    assert ", 0 CUDA" in node.info(**machine, STAND_IN_FAULT=fault).stdout


def test_a_gpu_that_others_have_filled_is_refused(node):
    """StarPU would try to allocate for ever."""
    assert "but the GPU offers 0 GB" in node.run("--gpus", 1, status=2, STAND_IN_TAKEN_MB=32760).stderr


def test_a_rank_that_has_lost_its_gpu_stays_idle(node):
    lost = node.info(ranks=showing("0", "", "1"))
    assert "1 of the 3 ranks have no GPU, and stay idle" in lost.stderr
    assert re.search(r"^exchanges .*nccl", lost.stdout, re.M)
    meant = node.info(ranks=[*showing("0"), {"STARPU_NCUDA": 0}])
    assert re.findall(r"(\d+) GPU workers", meant.stdout) == ["1", "0"]


def test_more_gpus_than_starpu_can_drive(node):
    refusal = node.info(ranks=[{}] * 2, STAND_IN_GPUS=64, status=1).stderr
    assert re.search(r"GPU 31 is beyond the \d+ that this StarPU can drive.* CUDA_VISIBLE_DEVICES", refusal)
    assert node.calls(0) == node.calls(1) == []
    assert ", 2 CUDA" in node.info("--gpus", 2, STAND_IN_GPUS=64).stdout


@pytest.mark.parametrize(
    ("lists", "shares"),
    [(("0,1", "0"), [[1], [0]]), (("0,1", "1,0"), [[0], [1]]), (("0,1", "1,2"), [[0], [1, 2]])],
)
def test_lists_that_overlap(node, lists, shares):
    assert "exchange    nccl" in node.info(ranks=showing(*lists)).stdout
    assert [node.opened(0), node.opened(1)] == shares


def test_mig_slices_are_gpus_of_their_own_but_not_for_nccl(node):
    slices = {"ranks": showing("0", "1"), "STAND_IN_SLICES": 7}
    description = node.info(**slices).stdout
    assert "shared" not in description
    assert "exchange    mpi" in description
    assert "MIG slices of one board" in node.info("--exchange", "nccl", **slices, status=2).stderr


@pytest.mark.parametrize("fault", ["loses a peer", "loses a peer after its own part", "cannot send"])
def test_a_fault_of_the_network_ends_the_job(node, fault):
    job = node.run("--gpus", 1, "-o", "out", ranks=faults("waits for a peer", fault), status=1)
    assert "starbte: NCCL failed on rank 1: " in job.stderr
    assert node.calls(1)[-1] == "abort 8"
    assert not (node.starbte.folder / "out/summary.json").exists()


def test_a_rank_that_cannot_connect_ends_the_job(node):
    job = node.run("--gpus", 1, ranks=faults("waits to connect", "cannot connect"), status=1)
    assert re.search("starbte: cannot start NCCL: .* --exchange mpi", job.stderr)


def test_partial_moments_are_summed_as_they_fit(node):
    """28 of them have room for the results' detail, which takes 13 MB. A task with all would never start."""
    case = slab(box(120, 120, size=1e-6), silicon(1), sides=DIFFUSE, solver={"order": 1})
    case = node.starbte.save(case | {"output": {"band_temperatures": True}})
    launcher = node.launch([{}], {"STARPU_LIMIT_CUDA_MEM": 12})
    options = "--tile", "1x1", "--cpus", 6, "--gpus", 1, "--sweeps", 2
    figures = json.loads(node.starbte("rehearse", case, *options, launcher=launcher).stdout)
    assert {solve["sweeps"] for solve in figures["solves"]} == {2}
