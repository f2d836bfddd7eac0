"""Runs the starbte command as a user would, and reads what it writes.

GPU hosts often lack Gmsh and meshio, so nothing here needs them.
"""

import os
import re
import subprocess
import sys
import time
import zlib
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import yaml

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tools/python"))  # the checkout's package, and not one that is installed

from starbte import results  # noqa: E402

BINARY = Path(os.environ.get("STARBTE", ROOT / "build/bin/starbte")).resolve()
PATIENCE = 600  # seconds after which a run counts as hung
WORKERS = ("--cpus", "1", "--gpus", "0")
TIGHT = ("--set", "solver.tolerance=1e-11")  # the tolerance at which two runs are said to agree


def mpirun(ranks):
    """A launcher for the command, with any number of ranks, for any user."""
    unchecked = "env", "LSAN_OPTIONS=detect_leaks=0"  # Open MPI's own threads leak
    return [
        *unchecked,
        "mpirun",
        "--allow-run-as-root",
        "--oversubscribe",
        "--bind-to",
        "none",
        "-np",
        str(ranks),
    ]


def mpirun_after(*scripts):
    """A launcher with a rank for each shell script, which runs it and then the command."""
    branches = "".join(f"{rank}) {script};; " for rank, script in enumerate(scripts))
    return [
        *mpirun(len(scripts)),
        "sh",
        "-c",
        f'case $OMPI_COMM_WORLD_RANK in {branches}esac; exec "$@"',
        "sh",
    ]


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def named_arrays(folder):
    """Of its checkpoint, as docs/checkpoints.md describes them."""
    whole = (folder / "checkpoint.bin").read_bytes()
    assert zlib.crc32(whole[:-4]).to_bytes(4, "little") == whole[-4:]
    _, _, rest = whole[:-4].split(b"\n", 2)
    arrays = {}
    while rest:
        line, rest = rest.split(b"\n", 1)
        name, count = line.decode().split()
        arrays[name], rest = np.frombuffer(rest, "<f8", int(count)), rest[8 * int(count) :]
    return arrays


def our_messages(process):
    return [line for line in process.stderr.splitlines() if re.match("starbte: (?!warning)", line)]


class Result(results.Result):
    """With the process that wrote it, and shorthands. Indexing reads the summary."""

    def __init__(self, folder, process=None):
        super().__init__(folder)
        self.process = process

    def __getitem__(self, key):
        return self.summary[key]

    def heat_flow(self, boundary):
        return self["boundaries"][boundary]["heat_flow"]

    @property
    def probes(self):
        return {name: probe["temperature"] for name, probe in self["probes"].items()}

    @property
    def curves(self):
        return self.histories

    @property
    def cells(self):
        return self.fields.cell_data

    @property
    def points(self):
        return self.fields.points

    def arrays(self, section, file=None):
        """By the name of their element in the VTK file."""
        fields = self.read_fields(file) if file else self.fields
        return {"Cells": vars(fields), "PointData": fields.point_data, "CellData": fields.cell_data}[section]


class Starbte:
    """The command, working in a folder of its own. A case is a dictionary, YAML text or a path."""

    def __init__(self, folder):
        self.folder = folder
        self.n_solves = 0

    def __call__(self, *arguments, status=0, env=None, launcher=(), program=BINARY, **settings):
        process = subprocess.run(
            [*launcher, program, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            capture_output=True,
            errors="replace",
            timeout=PATIENCE,
            **settings,
        )
        assert process.returncode == status, process.stderr
        return process

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def save(self, case):
        if isinstance(case, Path):
            return case
        return self.write("case.yaml", case if isinstance(case, str) else yaml.safe_dump(case))

    def solve(self, case, *options, cpus=1, gpus=0, **settings):
        self.n_solves += 1
        folder = self.folder / f"results-{self.n_solves}"
        workers = ("--cpus", cpus, "--gpus", gpus)
        return Result(folder, self("run", self.save(case), "-o", folder, *workers, *options, **settings))

    def reject(self, case, *options):
        """The message with which a bad case is refused, before anything is written."""
        process = self("run", self.save(case), "-o", "refused", "--gpus", 0, *options, status=2)
        assert process.stdout == ""
        assert not any(self.folder.glob("refused/*"))
        return process.stderr


@contextmanager
def running(starbte, case, *options, command="run", launcher=()):
    """A solve into the folder `out`, which is killed in the end."""
    words = [*launcher, BINARY, command, starbte.save(case), "-o", "out", *WORKERS, *TIGHT, *options]
    with subprocess.Popen(
        words, cwd=starbte.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition() and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(1e-4)


def assert_agree(result, expected, share=1e-8, span=None):
    """Temperatures differ by less than a share of their range, and fluxes by that of the largest."""
    span = span or np.ptp(expected.cells["temperature"])
    assert span > 0
    assert result.cells.keys() == expected.cells.keys()
    for name, values in expected.cells.items():
        scale = abs(values).max() if name == "heat_flux" else span
        np.testing.assert_allclose(result.cells[name], values, rtol=0, atol=share * scale, err_msg=name)
    if "time" in expected.summary:
        np.testing.assert_allclose(result.curves["time"], expected.curves["time"], rtol=1e-6)
        for name in expected.curves.keys() - {"time"}:
            np.testing.assert_allclose(result.curves[name], expected.curves[name], rtol=0, atol=share * span)
    for name, bands in expected.summary.get("bands", {}).items():
        found, wanted = (
            np.trim_zeros(each["heat_share"]) for each in (result["bands"][name], bands)
        )  # padding
        np.testing.assert_allclose(found, wanted, rtol=0, atol=100 * share)
    flows = {name: expected.heat_flow(name) for name in expected["boundaries"]}
    for name, flow in flows.items():
        assert abs(result.heat_flow(name) - flow) <= share * max(map(abs, flows.values())), name
