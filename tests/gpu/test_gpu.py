"""Whole solves on a GPU agree with those on a CPU. Needs neither Gmsh nor meshio."""

import pytest
from agreement import assert_agree

from cases import (
    DIFFUSE,
    PUBLISHED,
    box,
    every_feature,
    gray,
    mesh_file,
    silicon,
    slab,
    thin_case,
    wrung_slab,
)
from harness import TIGHT
from meshing import DIMENSIONS, jittered_mesh

GRAY = {"gray": {"velocity": 3e3, "relaxation_time": 1e-10, "heat_capacity": 1e6}}

pytestmark = pytest.mark.usefixtures("gpu")


def irregular_case(starbte, shape, material, order=2, cells_per_axis=(40, 9, 3)):
    dimension = DIMENSIONS[shape]
    mesh = starbte.write("mesh.msh", jittered_mesh(shape, cells_per_axis[dimension - 1]))
    return every_feature(mesh_file(mesh, 1e-6), dimension, material, order)


def solve_on_both(starbte, case, *options, cpus=1, tight=TIGHT, **closeness):
    """Checks the GPU's result against the CPU's, and returns it."""
    result = starbte.solve(case, *tight, *options, cpus=cpus, gpus=1)
    assert_agree(result, starbte.solve(case, *tight, cpus=2), **closeness)
    assert result["run"]["cuda_workers"] == 1
    assert result["run"]["tasks"]["solve"]["cuda"] > 0
    return result


@pytest.mark.parametrize("shape", DIMENSIONS)
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("material", [GRAY, silicon(16)], ids=["gray", "silicon"])
def test_every_codelet_on_the_gpu(starbte, shape, order, material):
    tasks = solve_on_both(starbte, irregular_case(starbte, shape, material, order), cpus=0)["run"]["tasks"]
    for kind in ("solve", "band_temperature", "lattice_temperature", "correction", "vector"):
        assert tasks[kind]["cuda"] > 0, kind
    assert all(count["cpu"] == 0 for count in tasks.values())


@pytest.mark.parametrize("shape", ["mixed", "tetrahedron"])
@pytest.mark.parametrize("bands", [3, 37])
def test_default_tile_beside_cpu_workers(starbte, shape, bands):
    """These numbers of bands fill no warp evenly."""
    solve_on_both(starbte, irregular_case(starbte, shape, silicon(bands)), cpus=2)


@pytest.mark.parametrize("shape", DIMENSIONS)
def test_one_task_for_each_band_and_direction(starbte, shape):
    result = solve_on_both(starbte, irregular_case(starbte, shape, silicon(3)), "--tile", "1x1", cpus=0)
    tasks, sweeps = result["run"]["tasks"], result["sweeps"]
    assert tasks["solve"] == {"cpu": 0, "cuda": sweeps * 3 * result["size"]["swept_directions"]}
    assert tasks["band_temperature"] == {"cpu": 0, "cuda": sweeps * 3}


@pytest.mark.parametrize("shape", ["triangle", "hexahedron"])
@pytest.mark.parametrize("tile", ["1x1", "2x7"])
def test_cpus_and_gpu_share_the_sweep(starbte, shape, tile):
    """Under the eager policy any idle worker takes the next task, so both kinds get some."""
    case = irregular_case(starbte, shape, silicon(5))
    result = solve_on_both(starbte, case, "--tile", tile, "--sched", "eager", cpus=2)
    assert result["run"]["tasks"]["solve"]["cpu"] > 0


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["triangle", "tetrahedron"])
def test_levels_wider_than_a_thread_block(starbte, shape):
    """At TIGHT, each iteration would leave more error in the band temperatures than the two may differ by."""
    case = irregular_case(starbte, shape, silicon(16), cells_per_axis=(0, 80, 10))
    solve_on_both(starbte, case, tight=("--set", "solver.tolerance=1e-13"))


def test_source_iteration(starbte):
    case = irregular_case(starbte, "mixed", GRAY)
    sources = "--set", "solver.iteration=source", "--set", "solver.max_sweeps=5000"
    solve_on_both(starbte, case, *sources, cpus=0, share=1e-9)  # against GMRES


@pytest.mark.parametrize("shape", DIMENSIONS)
def test_bicgstab(starbte, shape):
    solve_on_both(starbte, thin_case(starbte, shape) | PUBLISHED, cpus=0)


def test_bicgstab_fields_move_between_cpus_and_gpu(starbte):
    case = thin_case(starbte, "mixed") | PUBLISHED
    result = solve_on_both(starbte, case, "--tile", "1x1", "--sched", "eager", cpus=2)
    assert result["run"]["tasks"]["solve"]["cpu"] > 0


def test_bicgstab_with_more_cells_than_threads(starbte):
    result = solve_on_both(starbte, slab(box(1500), gray(1), angles={"polar": 1}) | PUBLISHED)
    assert result["run"]["bicgstab"]["restarts"] > 0


def test_cut_faces(starbte):
    assert solve_on_both(starbte, wrung_slab(starbte, DIFFUSE))["run"]["tasks"]["exits"]["cuda"] > 0
