"""Tiles, workers, policies and vector widths change how a case is solved, never its answer."""

import pytest

from cases import box, every_feature, mesh_file, silicon
from harness import TIGHT, Starbte, assert_agree
from meshing import DIMENSIONS, jittered_mesh

N_BANDS = 5  # fills no vector evenly
SHAPES = [
    "mixed",
    "hexahedron",
    *(pytest.param(s, marks=pytest.mark.slow) for s in ("segment", "tetrahedron")),
]


@pytest.fixture(scope="module", params=SHAPES)
def solved(request, tmp_path_factory):
    """A case, and its result on one worker with the default tile."""
    starbte = Starbte(tmp_path_factory.mktemp("baseline"))
    shape, dimension = request.param, DIMENSIONS[request.param]
    mesh = starbte.folder / starbte.write("mesh.msh", jittered_mesh(shape, 2 if dimension == 3 else 5))
    case = every_feature(mesh_file(mesh, 1e-6), dimension, silicon(N_BANDS))
    return case, starbte.solve(case, *TIGHT)


def test_one_task_for_each_band_and_direction(starbte, solved):
    case, baseline = solved
    result = starbte.solve(case, *TIGHT, "--tile", "1x1", cpus=2)
    assert_agree(result, baseline)
    tasks, sweeps = result["run"]["tasks"], result["sweeps"]
    assert tasks["solve"] == {"cpu": sweeps * N_BANDS * result["size"]["swept_directions"], "cuda": 0}
    assert tasks["band_temperature"] == {"cpu": sweeps * N_BANDS, "cuda": 0}
    assert tasks["lattice_temperature"] == {"cpu": sweeps, "cuda": 0}


@pytest.mark.parametrize("tile", ["2x7", "3x2", "100x1000"])
def test_tiles_that_leave_a_remainder(starbte, solved, tile):
    case, baseline = solved
    assert_agree(starbte.solve(case, *TIGHT, "--tile", tile), baseline)


@pytest.mark.parametrize(("cpus", "policy"), [(2, "dmdas"), (2, "lws"), (3, "eager")])
def test_workers_and_policies(starbte, solved, cpus, policy):
    case, baseline = solved
    result = starbte.solve(case, *TIGHT, "--sched", policy, cpus=cpus)
    assert_agree(result, baseline)
    assert result["run"].items() >= {"cpu_workers": cpus, "cuda_workers": 0, "scheduler": policy}.items()


@pytest.mark.parametrize("level", ["sse2", "avx2", "avx512"])
def test_vector_widths(starbte, solved, level):
    case, baseline = solved
    result = starbte.solve(case, *TIGHT, env={"STARBTE_SIMD": level})
    assert_agree(result, baseline)
    if level != "sse2" and result["run"]["simd"] != level:
        pytest.skip(f"this processor has no {level}")
    assert result["run"]["simd"] == level


@pytest.mark.slow
def test_first_order(starbte):
    case = every_feature(box(5, 4, size=1e-6, simplices=True), 2, silicon(N_BANDS), order=1)
    baseline = starbte.solve(case, *TIGHT)
    assert_agree(starbte.solve(case, *TIGHT, "--tile", "1x1", cpus=2), baseline)
    assert_agree(starbte.solve(case, *TIGHT, "--tile", "2x7", env={"STARBTE_SIMD": "sse2"}), baseline)
