"""What the set-up chooses on systems and with toolkits other than this machine's, which scripts imitate."""

import os
import re
import shutil
import subprocess

import pytest

from harness import ROOT
from installing import cmake_variables, without_libraries

CUDA_12_0 = "50 52 53 60 61 62 70 72 75 80 86 87 89 90"
CUDA_13_0 = "75 80 86 87 88 89 90 100 110 103 120 121"


def imitate(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)
    return folder / name


def imitate_nvcc(folder, version, codes):
    banner = f"Cuda compilation tools, release {version}, V{version}.1"
    return imitate(folder, "nvcc", f'[ "$1" = --version ] && echo "{banner}" || printf "sm_%s\\n" {codes}')


def run(*command, **variables):
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)


def set_up_starpu(folder, *arguments, **variables):
    path = f"{folder}:{os.environ['PATH']}"
    settings = {"PATH": path, "STARBTE_CACHE": str(folder), "STARPU_ARCHIVE": ""} | variables
    return run(ROOT / "tools/setup/starpu", *arguments, **settings)


@pytest.mark.parametrize(
    ("version", "codes", "chosen"),
    [
        ("12.0", CUDA_12_0, "60-real;70-real;75-real;80-real;90-real;90-virtual"),
        ("13.0", CUDA_13_0, "75-real;80-real;90-real;100-real;120-real;120-virtual"),
    ],
)
def test_machine_code_for_each_data_centre_gpu(tmp_path, version, codes, chosen):
    nvcc = imitate_nvcc(tmp_path, version, codes)
    script = ROOT / "tools/cmake/Architectures.cmake"
    assert run("cmake", "-D", f"NVCC={nvcc}", "-P", script).stdout == f"-- {chosen}\n"


def test_an_old_toolkit_is_refused_before_anything_is_built(tmp_path):
    imitate_nvcc(tmp_path, "11.8", "70 80 90")
    process = set_up_starpu(tmp_path)
    assert process.returncode == 1
    assert "is of CUDA 11.8, but StarBTE needs CUDA 12.0" in " ".join(process.stderr.split())
    assert not (tmp_path / "starpu-build.log").exists()


@pytest.mark.parametrize(
    ("system", "binaries", "sources"),
    [
        ("VERSION_CODENAME=bookworm", "bookworm main", "debian trixie main"),
        ("VERSION_CODENAME=trixie", "trixie main", "debian trixie main"),
        ("VERSION_CODENAME=noble\nUBUNTU_CODENAME=noble", "noble main universe", "ubuntu noble universe"),
        ("VERSION_CODENAME=wilma\nUBUNTU_CODENAME=noble", "noble main universe", "ubuntu noble universe"),
    ],
    ids=["Debian 12", "Debian 13", "Ubuntu 24.04", "Mint 22"],
)
def test_starpu_comes_from_the_systems_own_mirror(tmp_path, system, binaries, sources):
    """The true apt reads the lists, but downloads nothing."""
    if not os.path.exists("/usr/bin/apt-get"):
        pytest.skip("there is no apt")
    (tmp_path / "os-release").write_text(system)
    (tmp_path / "list").write_text(
        f"deb file:/vendor {binaries.split()[0]} stable\ndeb file:/mirror {binaries}\n"
    )
    lists = f"-o Dir::Etc::sourcelist={tmp_path}/list -o Dir::Etc::sourceparts=-"
    lookup = f'[ "$1" = indextargets ] && exec /usr/bin/apt-get {lists} "$@"'
    imitate(tmp_path, "apt-get", f"{lookup}; cat sources.list >>{tmp_path}/asked; exit 1")
    process = set_up_starpu(tmp_path, "cpu", STARBTE_OS_RELEASE=str(tmp_path / "os-release"))
    vendor, suite = sources.split(" ", 1)
    keyring = f"/usr/share/keyrings/{vendor}-archive-keyring.gpg"
    assert (tmp_path / "asked").read_text() == f"deb-src [signed-by={keyring}] file:/mirror/ {suite}\n"
    assert process.returncode == 1
    assert "set STARPU_ARCHIVE" in process.stderr


def configure(folder, *arguments, **variables):
    """It fails at the latest when it builds StarPU, whose archive is empty."""
    cmake_variables()  # skips where the libraries may be absent
    (folder / "archive").touch()
    settings = {"STARBTE_CACHE": str(folder / "cache"), "STARPU_ARCHIVE": str(folder / "archive")} | variables
    process = run(shutil.which("cmake"), "-S", ROOT, "-B", folder / "build", *arguments, **settings)
    assert process.returncode == 1
    return process.stderr


def advised_packages(text):
    (line,) = re.findall(r"sudo apt-get install (?!\./)(.*)", text.replace("\\\n", ""))
    return set(line.split())


@pytest.mark.slow
def test_all_missing_libraries_are_named_before_starpu_is_built(tmp_path):
    hidden = *without_libraries(tmp_path), "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON"
    message = configure(tmp_path, *hidden, PKG_CONFIG_LIBDIR=str(tmp_path), PKG_CONFIG_PATH="")
    named = dict(re.findall(r"^ {4,}(\w+).*: (lib.*|zlib.*)", message, re.MULTILINE))
    assert named.keys() >= {"MPI", "hwloc", "libyaml", "Jansson", "zlib", "hypre"}
    assert advised_packages(message) == set(" ".join(named.values()).split())
    assert not (tmp_path / "cache").exists()


@pytest.mark.slow
def test_a_library_that_is_too_old_is_named_alone(tmp_path):
    (tmp_path / "jansson.pc").write_text("Name: Jansson\nDescription: old\nVersion: 2.13\n")
    message = configure(tmp_path, "-DSTARBTE_HDF5=OFF", PKG_CONFIG_PATH=str(tmp_path))
    assert "Jansson 2.14 or later: libjansson-dev" in message
    assert advised_packages(message) == {"libjansson-dev"}


@pytest.mark.slow
def test_an_mpi_without_its_headers_is_named(tmp_path):
    imitate(tmp_path, "mpicc", f"echo {tmp_path}/absent")
    message = configure(tmp_path, "-DSTARBTE_HDF5=OFF", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert advised_packages(message) == {"libopenmpi-dev", "openmpi-bin"}


def test_without_a_compiler_all_of_the_manuals_packages_are_named(tmp_path, monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    message = configure(tmp_path, PATH=str(tmp_path))
    assert advised_packages(message) | {"cmake"} == advised_packages((ROOT / "docs/install.md").read_text())


@pytest.mark.slow
def test_pip_builds_starpu_in_the_scripts_cache_in_place_of_the_distributions(tmp_path):
    (tmp_path / "starpu-1.4.pc").write_text("prefix=/usr\nName: StarPU\nDescription: small\nVersion: 1.4.7\n")
    settings = {"PKG_CONFIG_PATH": str(tmp_path), "STARBTE_CACHE": "", "XDG_CACHE_HOME": str(tmp_path)}
    message = configure(tmp_path, "-DSKBUILD=2", "-DSTARBTE_CUDA=OFF", **settings)
    assert f"Building StarPU (cpu) into {tmp_path}/starbte/starpu-cpu-" in message
