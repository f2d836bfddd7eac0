"""Jobs on a node where StarPU has stored nothing, or something that no longer fits."""

import socket

import pytest
from agreement import assert_agree
from test_gpu_ranks import TWO_HOSTS

from cases import thin_case
from harness import BINARY, TIGHT

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.fixture
def home(starbte):
    """Empty, whatever other tests have run."""
    (starbte.folder / "home").mkdir()
    return starbte.folder / "home"


def check_nccl_job(starbte, home):
    case, settings = thin_case(starbte, "triangle"), {"XDG_CACHE_HOME": str(home)}
    result = starbte.solve(case, *TIGHT, "--exchange", "nccl", gpus=1, launcher=TWO_HOSTS, env=settings)
    assert_agree(result, starbte.solve(case, *TIGHT))


def test_an_empty_home(starbte, home):
    check_nccl_job(starbte, home)


def test_a_bus_file_for_another_number_of_cores(starbte, home):
    starbte("info", env={"XDG_CACHE_HOME": str(home), "STARPU_BUS_CALIBRATE": "1"})
    stored = home / f".starpu/sampling/bus/{socket.gethostname().partition('.')[0]}.config"
    heading, _, *others = stored.read_text().splitlines(keepends=True)
    stored.write_text("".join([heading, "999 # Number of CPUs\n", *others]))
    check_nccl_job(starbte, home)


@pytest.mark.parametrize("workers", [0, 1])
def test_a_host_program_keeps_its_memory(starbte, home, workers):
    case = starbte.save(thin_case(starbte, "triangle"))
    starbte(0, workers, case, program=BINARY.parent / "cuda_host", env={"XDG_CACHE_HOME": str(home)})
