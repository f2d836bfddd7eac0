import functools
import os
import re
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "installing")

from harness import ROOT, Starbte  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def private_starpu_home(tmp_path_factory):
    """Keeps these tiny cases out of the user's performance models."""
    os.environ.setdefault("STARPU_HOME", str(tmp_path_factory.mktemp("starpu")))


@pytest.fixture
def starbte(tmp_path):
    return Starbte(tmp_path)


@pytest.fixture(scope="session")
def gmsh(tmp_path_factory):
    """Meshes a file of tests/meshes, once for each set of options and constants."""

    @functools.cache
    def mesh(name, *options, **constants):
        path = tmp_path_factory.mktemp("mesh") / f"{Path(name).name}.msh"
        numbers = [word for key, value in constants.items() for word in ("-setnumber", key, str(value))]
        geometry = ROOT / f"tests/meshes/{name}.geo"
        subprocess.run(["gmsh", "-3", "-v", "1", *options, *numbers, geometry, "-o", path], check=True)
        return path

    return mesh


@pytest.fixture(scope="session")
def data():
    """The folder of other people's files, which are not ours to distribute."""
    if not os.environ.get("STARBTE_DATA"):
        pytest.skip("STARBTE_DATA is not set")
    return Path(os.environ["STARBTE_DATA"]).resolve()


@pytest.fixture(scope="session")
def si_15(data):
    """GiftBTE's first-principles silicon."""
    return {"table": str(data / "giftbte/materials/DATABASE/Si/Si_15.dat")}


@pytest.fixture(scope="session")
def gpu(tmp_path_factory):
    """It asks with a home of its own, so that no test finds what that start has stored."""
    folder = tmp_path_factory.mktemp("info")
    info = Starbte(folder)("info", env={"XDG_CACHE_HOME": str(folder)}).stdout
    if int(re.search(r"(\d+) CUDA", info)[1]) == 0:
        if os.environ.get("STARBTE_REQUIRE_GPU") == "1":
            pytest.fail("a GPU is required, but there is no CUDA worker", pytrace=False)
        pytest.skip("there is no CUDA worker")
