"""Input that is too large, or claims to be, is refused without being held in memory."""

import os
import resource
import shutil
import zlib

import pytest

from cases import box, gray, isothermal, mesh_file, slab, table_text
from crystals import Crystal
from giftbte import write_case
from harness import ROOT
from meshing import comsol_mesh, jittered_mesh

pytestmark = pytest.mark.slow  # the sanitizers cannot run under a cap on memory


def refusal(starbte, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    return starbte(*arguments, status=2, preexec_fn=cap).stderr


def using(kind, file):
    return {
        "mesh": slab(mesh_file(file), gray(1), boundaries={1: isothermal(1)}),
        "bands": slab(box(2), {"table": file}),
        "points": slab(box(2), gray(1), sources=[{"power_density": {"points": file}}]),
    }[kind]


def check(starbte, kind, file):
    return refusal(starbte, "check", file if kind == "case" else starbte.save(using(kind, file)))


@pytest.mark.parametrize(
    ("kind", "size", "cause"),
    [
        ("case", 10**7 + 1, "may have 10 MB"),
        ("bands", 2 * 10**8 + 1, "may have 200 MB"),
        ("points", 2 * 10**9 + 1, "may have 2000 MB"),
        ("mesh", 3 * 10**10 + 1, "may have 30000 MB"),
        ("mesh", 2 * 10**9, "too large for memory"),
    ],
)
def test_large_file(starbte, kind, size, cause):
    os.truncate(starbte.folder / starbte.write("large", ""), size)
    assert cause in check(starbte, kind, "large")
    (starbte.folder / "large").unlink()


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("bands", "1 1 1\n" * 1_000_001, "input:1000001: a table of bands may have 1000000 lines"),
        ("bands", table_text() + "1" + " " * 10**6 + "1 1\n", "input:5: a line of a table may have"),
        ("points", "some words\n" * 20_000, "no row of numbers follows 10000 lines"),
        ("bands", table_text().encode("utf-16-be").decode(), "binary or in UTF-16"),
        ("mesh", jittered_mesh("segment", 1).replace("$Nodes\n2", "$Nodes\n2000000000"), "cannot hold"),
        ("mesh", comsol_mesh("triangle", 10, selections={"all": (2, [1] * 10**4)}), "more than 100 groups"),
    ],
    ids=["rows", "line", "titles", "utf-16", "nodes", "groups"],
)
def test_large_count(starbte, kind, text, cause):
    assert cause in check(starbte, kind, starbte.write("input", text))


def test_a_pipe_is_not_waited_for(starbte):
    os.mkfifo(starbte.folder / "pipe")
    assert "not a regular file" in check(starbte, "bands", "pipe")


@pytest.mark.parametrize(("length", "cause"), [(3000, "at '$111"), (20_000, "shorter than 20000")])
def test_long_formula(starbte, length, cause):
    assert cause in refusal(starbte, "check", starbte.save(slab(box(2), gray(1), hot="1 + $" + "1" * length)))


@pytest.mark.parametrize(
    ("layers", "cause"),
    [("9000000\n1 1 1", "ends before its 9000000"), ("1\n1 1 9000000", "too many for memory")],
)
def test_giftbte_layers(starbte, layers, cause):
    assert cause in refusal(
        starbte, "import", write_case(starbte, {"layers.dat": f"\n{layers}\n"}), "-o", "out"
    )


def test_phono3py_dataset_that_is_not_stored(starbte):
    path = Crystal().write_phono3py(starbte.folder / "kappa.hdf5", temperature=None)
    with pytest.importorskip("h5py").File(path, "a") as file:
        file.create_dataset("temperature", (10**8,), float, chunks=True)
    message = refusal(starbte, "material", path, "--bands", 4, "-o", "table.csv")
    assert "claims 100000000 values" in message or "built without HDF5" in message


def test_checkpoint_that_claims_a_long_journal(starbte):
    folder = shutil.copytree(ROOT / "tests/stored/format-1/grating", starbte.folder / "out")
    forged = (folder / "checkpoint.bin").read_bytes()[:-4].replace(b'_values":18.0', b'_values":1e15')
    (folder / "checkpoint.bin").write_bytes(forged + zlib.crc32(forged).to_bytes(4, "little"))
    process = starbte(
        "run", folder / "case.yaml", "-o", folder, "--resume", "--cpus", 1, "--gpus", 0, status=2
    )
    assert "cannot hold 1e+15 values" in process.stderr
