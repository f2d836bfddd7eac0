"""The programs in examples/library."""

import os
import re
import subprocess

import numpy as np
import pytest

from cases import box, isothermal
from harness import BINARY, PATIENCE, mpirun

pytestmark = pytest.mark.slow


def output(name, *launcher):
    environment = os.environ | {"STARPU_NCPU": "1", "STARPU_NCUDA": "0"}
    command = [*launcher, BINARY.with_name(f"example_{name}")]
    return subprocess.check_output(command, env=environment, text=True, timeout=PATIENCE)


def test_a_wider_spot_of_the_same_power_is_cooler():
    radii, peaks, *_ = np.loadtxt(output("study").splitlines(), skiprows=1, unpack=True)
    assert list(radii) == [10, 20, 30, 40, 50]
    assert (np.diff(peaks) < 0).all() and peaks[-1] > 300


def test_groups_of_ranks_give_the_answers_of_the_command(starbte):
    rows = sorted(re.findall(r"(\S+) m on (\d) ranks: (\S+)", output("groups", *mpirun(3))))
    assert [row[:2] for row in rows] == [("1e-06", "1"), ("1e-07", "2")]
    for thickness, _, conductivity in rows:
        film = {
            "mesh": box(100, size=float(thickness)),
            "materials": {"si": {"builtin": "silicon"}},
            "boundaries": {"xmin": isothermal(301), "xmax": isothermal(300)},
        }
        assert float(conductivity) == pytest.approx(
            starbte.solve(film)["conductivity"]["effective"], rel=1e-5
        )
