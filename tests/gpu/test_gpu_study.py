"""A model that is changed and solved again on a GPU agrees with a fresh one on a CPU."""

import pytest
from agreement import assert_agree

from cases import PUBLISHED, every_feature, mesh_file, silicon, switched_on, thin_case
from harness import TIGHT, Result
from meshing import jittered_mesh

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize("cpus", [0, 2])
@pytest.mark.parametrize("kind", ["steady", "transient", "bicgstab"])
def test_second_solve(starbte, kind, cpus):
    case = thin_case(starbte, "triangle")
    case = {"steady": case, "transient": switched_on(case, 1e-11), "bicgstab": case | PUBLISHED}[kind]
    options = "--vary", "sources.0.power_density=1e15,3e16", "--cpus", cpus, "--gpus", 1, *TIGHT
    starbte("study", starbte.save(case), *options, env={"STARBTE_PYTHON": "true"})
    second = Result(starbte.folder / "case-study/2")
    assert_agree(second, starbte.solve(case, "--set", "sources.0.power_density=3e16", *TIGHT))
    # CPUs that prove faster in the first solve may keep every direction.
    assert second["run"]["tasks"]["lattice_temperature" if cpus else "solve"]["cuda"] > 0


def test_comparison_with_fourier_starts_the_gpu_again(starbte):
    mesh = mesh_file(starbte.write("mesh.msh", jittered_mesh("tetrahedron", 3)), 1e-6)
    case = every_feature(mesh, 3, silicon(3))
    on_gpu, on_cpu = (
        Result(starbte.solve(case, "--fourier", cpus=1 - gpus, gpus=gpus).folder / "fourier")
        for gpus in (1, 0)
    )
    assert on_gpu["run"]["tasks"]["correction"]["cuda"] > 0
    assert_agree(on_gpu, on_cpu, share=1e-9)
