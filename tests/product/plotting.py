"""What the tests of pictures share."""

import runpy
import sys

import numpy as np
import pytest

from harness import ROOT
from starbte import read
from starbte.pictures.options import Options
from starbte.pictures.selection import draw_result
from starbte.pictures.style import house_style


@pytest.fixture(autouse=True)
def styled():
    with house_style():
        yield


@pytest.fixture
def plot(monkeypatch, capsys):
    """Runs the script in this process, which has Matplotlib loaded, and returns what it prints."""

    def run(folder, *options, status=0):
        monkeypatch.setattr(sys, "argv", ["plot.py", *options, "--", str(folder)])
        with pytest.raises(SystemExit) as exit:
            runpy.run_path(str(ROOT / "tools/python/plot.py"), run_name="__main__")
        printed = capsys.readouterr()
        assert exit.value.code == status, printed.err
        return printed

    return run


def picture(folder, name, **options):
    return next(figure for drawn, figure in draw_result(read(folder), Options(**options)) if drawn == name)


def pixels(axes):
    """The coordinates of a map's pixels, in the units of its axes, and their temperatures."""
    (image,) = axes.images
    temperature = image.get_array().filled(np.nan)
    left, right, bottom, top = image.get_extent()
    rows, columns = np.indices(temperature.shape) + 0.5
    height, width = temperature.shape
    return left + (right - left) * columns / width, bottom + (top - bottom) * rows / height, temperature


def assert_refused(plot, folder, *options, saying):
    printed = plot(folder, *options, status=2)
    (line,) = printed.err.splitlines()
    assert line.startswith("starbte: ")
    assert saying in line
    assert printed.out == ""
