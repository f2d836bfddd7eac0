"""pip builds a wheel that works in a new virtual environment, once its sources are gone.

pip downloads the build tools and the module's dependencies, as it does for a user.
"""

import re
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from cases import box, gray, slab
from harness import BINARY, PATIENCE, ROOT, WORKERS, mpirun, wait_for
from installing import OWN, assert_python_solves_and_draws, cmake_variables, run, without_libraries
from starbte import read

pytestmark = pytest.mark.slow


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def failure(*command, **env):
    process = subprocess.run(command, env=OWN | env, capture_output=True, text=True, timeout=PATIENCE)
    assert process.returncode != 0
    return process.stdout + process.stderr


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    cmake_variables()  # skips where the command was not built
    return new_environment(tmp_path_factory.mktemp("builder"))


@pytest.fixture(scope="module")
def wheel(builder, tmp_path_factory):
    """By way of an sdist. It is for CPUs and takes this build's StarPU, to save minutes."""
    folder = tmp_path_factory.mktemp("wheel")
    run(builder / "pip", "install", "build")
    run(builder / "python", "-m", "build", "--sdist", "--outdir", folder, ROOT)
    shutil.unpack_archive(*folder.glob("*.tar.gz"), folder / "source")
    cache = cmake_variables()
    places = f"{cache['STARPU_PREFIX']}:{cache.get('CMAKE_PREFIX_PATH', '').replace(';', ':')}"
    settings = {"CMAKE_ARGS": "-DSTARBTE_CUDA=OFF", "CMAKE_PREFIX_PATH": places}
    run(builder / "pip", "wheel", "--no-deps", *folder.glob("source/*"), cwd=folder, **settings)
    shutil.rmtree(folder / "source")
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    """The environment's `bin`, which is not on the path."""
    programs = new_environment(tmp_path_factory.mktemp("user") / "new environment")
    run(programs / "pip", "install", "--no-compile", wheel)
    return programs


@pytest.fixture(scope="module")
def prefix(programs):
    return Path(run(programs / "python", "-c", "from starbte.paths import PREFIX; print(PREFIX)").strip())


@pytest.fixture(scope="module")
def case(prefix):
    return prefix / "share/starbte/examples/slab/slab.yaml"


def test_it_has_the_commands_version_and_serves_any_python(wheel):
    assert wheel.name == f"starbte-{run(BINARY, '--version').split()[1]}-py3-none-linux_x86_64.whl"


@pytest.mark.parametrize(
    "pattern",
    [
        r"/errors\.py$",
        r"/paths\.py$",
        r"^starbte/py\.typed$",
        r"/libstarbte\.so",
        r"/libstarpu",
        r"/COPYING\.LGPL$",
        r"/starbte\.h$",
        r"/slab\.yaml$",
    ],
)
def test_it_holds_each_part_once(wheel, pattern):
    with zipfile.ZipFile(wheel) as archive:
        assert sum(bool(re.search(pattern, name)) for name in archive.namelist()) == 1


def test_nothing_leads_back_to_the_build(prefix, tmp_path_factory):
    files = [prefix / "bin/starbte", *prefix.rglob("lib*.so.*")]
    paths = ":".join(re.findall(r"path: \[(.*)]", run("readelf", "-d", *files))).split(":")
    origins = ROOT, tmp_path_factory.getbasetemp().parents[1], cmake_variables()["STARPU_PREFIX"]
    assert "$ORIGIN/starbte" in paths
    assert [path for path in paths for origin in origins if Path(path).is_relative_to(origin)] == []
    loaded = re.findall(r"libstar\S+ => (.*) \(", run("ldd", prefix / "bin/starbte"))
    assert [Path(file).resolve().is_relative_to(prefix) for file in loaded] == [True, True]


def test_the_module_solves_and_draws(programs, tmp_path):
    assert_python_solves_and_draws(programs / "python", tmp_path)


def test_the_command_solves_and_draws_with_the_environments_python(programs, case, tmp_path):
    run(programs / "starbte", "run", case, *WORKERS, cwd=tmp_path)
    summary = read(tmp_path / "slab-results").summary
    assert summary["probes"]["centre"]["temperature"] == pytest.approx(300.5, abs=1e-6)
    run(programs / "starbte", "plot", "slab-results", cwd=tmp_path)
    version = run(programs / "python", "-c", "import matplotlib; print(matplotlib.__version__, end='')")
    picture = (tmp_path / "slab-results/pictures/temperature.png").read_bytes()
    assert f"Matplotlib version{version},".encode() in picture


@pytest.mark.parametrize("name", ["cell.med", "cell.xdmf", "cell.exo"])
def test_the_command_converts_formats_for_which_meshio_needs_more(programs, name, tmp_path):
    mesh = "[[0., 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], {'tetra': [[0, 1, 2, 3]]}"
    run(programs / "python", "-c", f"import meshio; meshio.Mesh({mesh}).write('{name}')", cwd=tmp_path)
    run(programs / "starbte", "convert", name, "-o", "cell.msh", cwd=tmp_path)
    assert (tmp_path / "cell.msh").read_bytes().startswith(b"$MeshFormat")


def test_the_command_runs_on_two_ranks(programs, case, tmp_path):
    run(*mpirun(2), programs / "starbte", "run", case, *WORKERS, cwd=tmp_path)
    summary = read(tmp_path / "slab-results").summary
    assert summary["run"]["ranks"] == 2
    assert summary["probes"]["centre"]["temperature"] == pytest.approx(300.5, abs=1e-6)


def test_signals_reach_the_command(programs, starbte):
    endless = starbte.save(slab(box(20), gray(1e-5), solver={"iteration": "source", "max_sweeps": 10**9}))
    words = programs / "starbte", "run", endless, "-o", "out", *WORKERS
    with subprocess.Popen(words, cwd=starbte.folder, env=OWN, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for((starbte.folder / "out").exists, process)
            process.send_signal(signal.SIGUSR1)
            wait_for((starbte.folder / "out/checkpoint.bin").exists, process)
            process.terminate()
            assert process.wait(PATIENCE) == 3
        finally:
            process.kill()


def test_the_command_starts_without_the_large_packages(programs):
    imports = failure(programs / "starbte", "no-such-command", PYTHONPROFILEIMPORTTIME="1").split()
    assert "starbte.paths" in imports
    assert {"numpy", "matplotlib", "meshio", "cffi"}.isdisjoint(imports)


def test_pip_shows_what_is_missing(builder, tmp_path):
    flags = " ".join(without_libraries(tmp_path))
    output = failure(builder / "pip", "install", ROOT, CMAKE_ARGS=flags, PKG_CONFIG_LIBDIR=str(tmp_path))
    assert re.search(r"sudo apt-get install .*libyaml-dev .*libhypre-dev", output)


def test_an_editable_install_is_refused(builder):
    assert "StarBTE has no editable install" in failure(builder / "pip", "install", "--editable", ROOT)
