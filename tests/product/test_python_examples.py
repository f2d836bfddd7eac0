"""The scripts in examples/python, run from a copy of their folder."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.image import imread

from harness import PATIENCE, ROOT

pytestmark = pytest.mark.slow

EXPORT_HEMT = """
import json, sys
sys.path.insert(0, "python")
import hemt
hemt.make_mesh().write("device.inp")
with open("device.yaml", "w") as file:
    json.dump(hemt.CASE | {"mesh": {"file": "device.msh"}}, file)
"""


@pytest.fixture
def python(tmp_path):
    shutil.copytree(ROOT / "examples/python", tmp_path / "python")
    settings = {"PYTHONPATH": str(ROOT / "tools/python"), "STARPU_NCPU": "1", "STARPU_NCUDA": "0"}

    def run(*arguments):
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    return run


@pytest.fixture
def example(python, tmp_path):
    """The lines that one prints. It must draw its picture, and warn of nothing."""

    def run(name, *arguments):
        process = python(f"python/{name}.py", *arguments)
        assert (process.returncode, process.stderr) == (0, "")
        assert imread(tmp_path / f"{name}.png").std() > 0
        *lines, last = process.stdout.splitlines()
        assert last == f"Wrote {name}.png"
        return lines

    return run


@pytest.fixture
def device(python, starbte):
    """The case file of hemt.py's transistor, on diamond at 5 W/mm."""
    process = python("-c", EXPORT_HEMT)
    assert process.returncode == 0, process.stderr
    starbte("convert", "device.inp", "-o", "device.msh")
    return starbte.folder / "device.yaml"


def numbers(lines):
    return np.array([re.findall(r"[-+]?\d+\.?\d*", line) for line in lines], float)


def fourier_rise(along, across):
    """In K per W/mm, at the top of the hot spot, over a substrate with these constant conductivities.

    It sums over the cosines that fit between the mirrors. Each meets the layers as a chain of impedances.
    """
    power, gan, resistance, coefficient = 500, 213, 15e-9, 1e6
    width, spot, depth, buffer, substrate = 25e-6, 50e-9, 10e-9, 1.5e-6, 100e-6
    waves = np.pi / width * np.arange(1, 10000)

    def above(below, thickness, along, across):
        own, slope = (
            1 / (waves * (along * across) ** 0.5),
            np.tanh(waves * thickness * (along / across) ** 0.5),
        )
        return own * (below + own * slope) / (own + below * slope)

    top = above(above(1 / coefficient, substrate, along, across) + resistance, buffer, gan, gan)
    in_depth = ((top * gan * waves - 1) * np.sinh(waves * depth) - np.expm1(-waves * depth)) / waves**2
    spreading = 2 * np.sinc(waves * spot / np.pi) @ in_depth / (gan * depth)
    uniform = 1 / coefficient + substrate / across + resistance + (buffer - depth / 2) / gan
    return power / width * (uniform + spreading)


def test_membranes(example, starbte):
    thickness, found, measured, _, percent = numbers(example("membranes")[1:]).T
    assert (len(thickness), thickness[0], measured[0]) == (11, 15, 20)
    errors = found / measured - 1
    assert 100 * errors == pytest.approx(percent, abs=0.8)
    assert abs(errors).mean() < 0.085, "as docs/material-library.md states"
    assert abs(errors[thickness >= 30]).max() < 0.115

    # Fuchs and Sondheimer's integral, over far finer bands than the solves have.
    starbte("material", "silicon", "--temperature", 300, "--accuracy", 1e-3, "-o", "silicon.csv")
    rows = [line for line in (starbte.folder / "silicon.csv").read_text().splitlines() if line[0] != "#"]
    bands = np.genfromtxt(rows, delimiter=",", names=True)
    free_paths = bands["velocity"] * bands["relaxation_time"]
    cosines = np.geomspace(1e-8, 1, 2001)
    middles = (cosines[1:] + cosines[:-1]) / 2
    paths = free_paths[:, None] * middles / (1e-9 * thickness[:, None, None])
    kept = (1 + paths * np.expm1(-1 / paths)) @ (1.5 * (1 - middles**2) * np.diff(cosines))
    exact = kept @ (bands["heat_capacity"] * bands["velocity"] * free_paths / 3)
    assert found == pytest.approx(exact, rel=0.015)


def test_hemt(example, starbte, device):
    heading, *rows = example("hemt")
    assert [row.split()[0] for row in rows] == ["Silicon", "SiC", "Diamond"]
    (powers,), rises = numbers([heading]), numbers(rows) - 300

    # Long free paths add to the rise, as do conductivities that fall from those measured at 300 K.
    least = np.outer([fourier_rise(*k) for k in [(148, 148), (387, 271), (2300, 2300)]], powers)
    assert (rises > least).all()
    assert (np.diff(rises, axis=0) < np.diff(least, axis=0)).all()
    assert (np.diff(rises / powers, axis=1) > 0).all()

    # A model that has been changed again and again gives what a fresh one does.
    assert starbte.solve(device)["temperature"]["max"] - 300 == pytest.approx(rises[-1, -1], abs=0.06)

    # With constant conductivities, its mesh gives the series.
    constant = "--set", "materials.gan.builtin=", "--set", "materials.gan.conductivity=213"
    constant += "--set", "materials.substrate={conductivity: [387, 271, 387], regions: substrate}"
    assert starbte.solve(device, *constant)["temperature"]["max"] - 300 == pytest.approx(
        5 * fourier_rise(387, 271), rel=2e-3
    )


def test_fit_resistance(example, starbte, device):
    target, _, *rows = example("fit_resistance")
    assert target == "Target: 590 +- 5 K (an illustration)"
    for wanted, (printed, resistance) in zip([585, 590, 595], numbers(rows), strict=True):
        result = starbte.solve(device, "--set", f"interfaces.0.resistance={resistance}e-9")
        assert [printed, result["temperature"]["max"]] == pytest.approx([wanted, wanted], abs=0.02)


def test_a_peak_out_of_reach_is_not_fitted(python, tmp_path):
    """The sink alone raises the device to 400 K."""
    process = python("python/fit_resistance.py", 390, 2)
    assert (process.returncode, process.stdout) == (1, "")
    assert process.stderr.startswith("390 +- 2 K is out of reach")
    assert not (tmp_path / "fit_resistance.png").exists()
