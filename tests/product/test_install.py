"""An installation works by itself, wherever it is moved, and other projects build against it."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from harness import ROOT
from installing import BUILD, assert_python_solves_and_draws, cmake_variables, run
from starbte import paths, read

pytestmark = pytest.mark.slow

PROGRAM = """
#include <starbte.h>
int main(void)
{
    struct starbte_options options = starbte_default_options();
    return printf("%s %d", STARBTE_VERSION, options.cpus) < 0;
}
"""


@pytest.fixture(scope="module")
def cache():
    return cmake_variables()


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


def test_the_module_solves_and_draws(prefix, tmp_path):
    pytest.importorskip("cffi")
    pytest.importorskip("matplotlib", minversion="3.6")
    assert_python_solves_and_draws(sys.executable, tmp_path, PYTHONPATH=prefix / "share/starbte/python")


def test_the_module_finds_its_parts_in_the_prefix(prefix):
    names = [name for name in vars(paths) if name.isupper() and name != "ROOT"]
    script = f"from starbte.paths import *; print({', '.join(names)}, sep='\\n')"
    found = run(sys.executable, "-Bc", script, PYTHONPATH=prefix / "share/starbte/python").splitlines()
    assert len(found) >= 4
    assert [file for file in map(Path, found) if not (file.exists() and file.is_relative_to(prefix))] == []


def test_the_systems_python_imports_from_the_users_prefix(cache, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", ".local/", cwd=tmp_path, HOME=tmp_path)
    script = "from starbte.paths import COMMAND; print(COMMAND)"
    found = run(cache["STARBTE_DEFAULT_PYTHON"], "-c", script, HOME=tmp_path)
    assert found == f"{tmp_path}/.local/bin/starbte\n"


@pytest.mark.skipif(not os.path.exists("/etc/debian_version"), reason="other systems look in other prefixes")
@pytest.mark.parametrize("place", ["/usr", "/usr/local"])
def test_the_module_is_linked_where_the_systems_python_looks(cache, tmp_path, place):
    run("cmake", "--install", BUILD, "--prefix", place, DESTDIR=tmp_path)
    folders = run(cache["STARBTE_DEFAULT_PYTHON"], "-c", "import site; print(*site.getsitepackages())")
    (link,) = [link for name in folders.split() if (link := Path(f"{tmp_path}{name}/starbte")).exists()]
    assert link.is_relative_to(f"{tmp_path}{place}/lib")
    assert link.resolve() == Path(f"{tmp_path}{place}/share/starbte/python/starbte")


def test_another_prefix_is_told_its_pythonpath(cache, tmp_path):
    output = run("cmake", "--install", BUILD, "--prefix", tmp_path)
    assert f"add {tmp_path}/share/starbte/python to PYTHONPATH" in output
    assert list(tmp_path.glob("lib/python*")) == []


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
