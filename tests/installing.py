"""What the tests of building and installing share."""

import os
import re
import subprocess

import pytest

from harness import BINARY, PATIENCE

BUILD = BINARY.parents[1]

# Less what would lead an installation to the checkout, or to another one.
OWN = {
    name: value
    for name, value in os.environ.items()
    if name not in ("LD_LIBRARY_PATH", "PYTHONPATH", "STARBTE", "STARBTE_PYTHON")
}

SOLVE_AND_DRAW = """
import starbte
from starbte.paths import EXAMPLES

result = starbte.Model(EXAMPLES / "slab/slab.yaml").solve(cpus=1, gpus=0)
result.plot()[0].savefig("picture.png")
print(result.summary["probes"]["centre"]["temperature"])
"""


def run(*command, cwd=None, **env):
    settings = {name: str(value) for name, value in env.items()}
    process = subprocess.run(
        command, cwd=cwd, env=OWN | settings, capture_output=True, text=True, timeout=PATIENCE
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def assert_python_solves_and_draws(python, folder, **env):
    centre = run(python, "-Bc", SOLVE_AND_DRAW, cwd=folder, MPLBACKEND="agg", **env)
    assert float(centre) == pytest.approx(300.5, abs=1e-6)
    assert (folder / "picture.png").read_bytes().startswith(b"\x89PNG")


def cmake_variables():
    """Of the build that made the command."""
    file = BUILD / "CMakeCache.txt"
    variables = dict(re.findall(r"^(\w+):\w+=(.*)", file.read_text() if file.exists() else "", re.MULTILINE))
    if os.path.realpath(variables.get("CMAKE_CACHEFILE_DIR", "/")) != str(BUILD):
        pytest.skip("the command is not in the folder where CMake built it")
    return variables


def without_libraries(empty_folder):
    """Arguments with which CMake finds none by itself. PKG_CONFIG_LIBDIR hides those of pkg-config."""
    modes = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY")]
    return [f"-DCMAKE_FIND_ROOT_PATH={empty_folder}", *modes]
