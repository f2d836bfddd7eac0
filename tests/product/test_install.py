"""An installation works by itself, wherever it is moved, and other projects build against it."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from harness import BINARY, PATIENCE, ROOT
from starbte import read

pytestmark = pytest.mark.slow
BUILD = BINARY.parents[1]

PROGRAM = """
#include <starbte.h>
int main(void)
{
    struct starbte_options options = starbte_default_options();
    return printf("%s %d", STARBTE_VERSION, options.cpus) < 0;
}
"""


def run(*command, cwd=None, **env):
    own = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    settings = {name: str(value) for name, value in env.items()}
    process = subprocess.run(
        command, cwd=cwd, env=own | settings, capture_output=True, text=True, timeout=PATIENCE
    )
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture(scope="module")
def cache():
    """The variables of the CMake build that made the command."""
    file = BUILD / "CMakeCache.txt"
    variables = dict(re.findall(r"^(\w+):\w+=(.*)", file.read_text() if file.exists() else "", re.MULTILINE))
    if os.path.realpath(variables.get("CMAKE_CACHEFILE_DIR", "/")) != str(BUILD):
        pytest.skip("the command is not in the folder where CMake built it")
    return variables


@pytest.fixture(scope="module")
def prefix(cache, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libdir(cache, prefix):
    return prefix / cache["CMAKE_INSTALL_LIBDIR"]


@pytest.fixture(scope="module")
def version(prefix):
    return run(prefix / "bin/starbte", "--version").split()[1]


@pytest.fixture(scope="module")
def options(prefix):
    """The long options of each command."""
    program = prefix / "bin/starbte"
    commands = re.findall(r"^  starbte (\w+)", run(program, "--help"), re.MULTILINE)
    assert "run" in commands
    return {
        command: re.findall(r"^  (?:-., |    )(--\S+)", run(program, command, "--help"), re.MULTILINE)
        for command in commands
    }


def test_an_example_solves(prefix, tmp_path):
    case = prefix / "share/starbte/examples/slab/slab.yaml"
    run(prefix / "bin/starbte", "run", case, "--cpus", "1", "--gpus", "0", cwd=tmp_path)
    summary = read(tmp_path / "slab-results").summary
    assert summary["probes"]["centre"]["temperature"] == pytest.approx(300.5, abs=1e-6)


def test_the_command_draws_with_the_installed_package(prefix, tmp_path):
    pytest.importorskip("matplotlib", minversion="3.6")
    program, case = prefix / "bin/starbte", prefix / "share/starbte/examples/slab/slab.yaml"
    run(program, "run", case, "--cpus", "1", "--gpus", "0", cwd=tmp_path)
    run(program, "plot", "slab-results", cwd=tmp_path, STARBTE_PYTHON=sys.executable)
    assert (tmp_path / "slab-results/pictures/temperature.png").read_bytes().startswith(b"\x89PNG")
    assert list(prefix.rglob("__pycache__")) == []


def test_nothing_leads_back_to_the_build(cache, prefix, libdir):
    origins = {str(ROOT), str(BUILD), cache["STARPU_PREFIX"]} - {"/usr"}
    texts = [run("readelf", "-d", file) for file in (prefix / "bin/starbte", libdir / "libstarbte.so")]
    texts += [file.read_text() for file in (*libdir.glob("cmake/StarBTE/*"), libdir / "pkgconfig/starbte.pc")]
    assert [origin for origin in origins for text in texts if origin + "/" in text] == []
    assert [file for file in prefix.rglob("*") if not file.resolve().is_relative_to(prefix)] == []


def test_a_starpu_of_our_own_is_carried_with_its_licence(cache, prefix, libdir):
    if cache["STARPU_PREFIX"] == "/usr":
        pytest.skip("StarPU is the system's")
    loaded = re.search(r"libstarpu\S+ => (\S+)", run("ldd", prefix / "bin/starbte"))[1]
    assert os.path.samefile(os.path.dirname(loaded), libdir / "starbte")
    assert "LESSER GENERAL PUBLIC LICENSE" in (libdir / "starbte/COPYING.LGPL").read_text()


def test_the_library_exports_what_the_header_declares(prefix, libdir):
    symbols = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", libdir / "libstarbte.so")
    header = (prefix / "include/starbte.h").read_text()
    assert set(symbols.split()) == set(re.findall(r"\b(starbte_\w+)\(", header))


def test_a_program_links_by_find_package(prefix, version, tmp_path):
    shutil.copytree(prefix / "share/starbte/examples/library", tmp_path, dirs_exist_ok=True)
    (tmp_path / "study.c").write_text(PROGRAM)
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", "-DWITH_MPI=ON", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert run(tmp_path / "build/study") == f"{version} -1"


def test_a_program_links_by_pkg_config(libdir, version, tmp_path):
    request = f"starbte = {version}"
    flags = run("pkg-config", "--cflags", "--libs", request, PKG_CONFIG_PATH=libdir / "pkgconfig")
    (tmp_path / "program.c").write_text(PROGRAM)
    run("cc", "program.c", "-o", "program", *shlex.split(flags), cwd=tmp_path)
    assert run(tmp_path / "program") == f"{version} -1"


def test_a_parent_project_keeps_its_own_ways(cache, tmp_path):
    (tmp_path / "program.c").write_text(PROGRAM)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.24)
        project(Parent LANGUAGES C)
        add_subdirectory("{ROOT}" starbte)
        add_executable(program program.c)
        target_link_libraries(program PRIVATE starbte)
        file(GENERATE OUTPUT seen CONTENT "$<CONFIG>|$<TARGET_FILE_DIR:program>")
    """)
    places = f"-DCMAKE_PREFIX_PATH={cache['STARPU_PREFIX']};{cache.get('CMAKE_PREFIX_PATH', '')}"
    lean = [f"-DSTARBTE_{option}=OFF" for option in ("CUDA", "HDF5", "BUILD_STARPU")]
    build = tmp_path / "build"
    run("cmake", "-S", tmp_path, "-B", build, places, *lean, CMAKE_BUILD_TYPE="")
    assert (build / "seen").read_text() == f"|{build}"
    assert [*build.rglob("CTestTestfile.cmake"), *build.rglob("CPack*")] == []
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


def test_the_man_page_has_every_option(prefix, options):
    page = (prefix / "share/man/man1/starbte.1").read_text().replace("\\-", "-")
    sections = dict(section.split("\n", 1) for section in page.split("\n.SS ")[1:])
    tag = r"^\.TP\n\\fB(?:-., )?(--[\w-]+)"
    assert {command: re.findall(tag, text, re.MULTILINE) for command, text in sections.items()} == options


def test_completion(prefix, options, tmp_path):
    def complete(*words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _starbte "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        file = prefix / "share/bash-completion/completions/starbte"
        return run("bash", "-c", script, file, prefix / "bin/starbte", *words, cwd=tmp_path).split()

    (tmp_path / "folder").mkdir()
    for name in ("fin.yaml", "fin.msh"):
        (tmp_path / name).touch()
    assert complete("") == [*options, "--help", "--version"]
    assert {command: complete(command, "-") for command in options} == options
    assert complete("run", "--res") == ["--resume"]
    assert complete("run", "--trace", "f") == ["fin.yaml", "folder"]
    assert complete("run", "-o", "f") == complete("run", "--output", "f") == ["folder"]
    assert complete("run", "--cpus", "") == []
    assert complete("run", "--exchange", "") == ["mpi", "cuda-mpi", "nccl"]
    assert complete("material", "--by", "") == ["mfp", "frequency"]
