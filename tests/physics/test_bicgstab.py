"""The published method gives the answer of the default solver at order 1."""

import pytest

from cases import PUBLISHED, box, gray, slab, thin_case
from harness import TIGHT, assert_agree, mpirun
from meshing import DIMENSIONS


@pytest.mark.parametrize("shape", DIMENSIONS)
def test_agrees_with_the_sweep(starbte, shape):
    case = thin_case(starbte, shape)
    result = starbte.solve(case | PUBLISHED, *TIGHT, cpus=2)
    assert_agree(result, starbte.solve(case, *TIGHT))
    assert result["run"]["bicgstab"]["iterations"] > 0


@pytest.mark.parametrize(("options", "launcher"), [(("--tile", "1x1"), ()), (("--split", "both"), mpirun(3))])
def test_tiles_and_ranks(starbte, options, launcher):
    case = thin_case(starbte, "triangle")
    assert_agree(
        starbte.solve(case | PUBLISHED, *TIGHT, *options, launcher=launcher), starbte.solve(case, *TIGHT)
    )


def test_restarts_after_a_breakdown(starbte):
    """In 1D the first residual lies in the cell at the wall, and one iteration moves all of it downwind,
    at right angles to the shadow residual."""
    case = slab(box(30), gray(1), solver={"order": 1})
    first_solve = starbte.solve(case | PUBLISHED, "--set", "solver.max_sweeps=1", status=3)
    assert first_solve["run"]["bicgstab"]["restarts"] >= first_solve["size"]["swept_directions"]
    assert_agree(
        first_solve, starbte.solve(case, "--set", "solver.max_sweeps=1", status=3), share=1e-3, span=1
    )
    assert_agree(starbte.solve(case | PUBLISHED, *TIGHT), starbte.solve(case, *TIGHT), share=1e-10)


@pytest.mark.parametrize("setting", ["solver.order=2", "solver.iteration=gmres"])
def test_needs_the_rest_of_the_published_method(starbte, setting):
    message = starbte.reject(slab(box(4), gray(1)) | PUBLISHED, "--set", setting)
    assert "bicgstab needs 'order: 1' and 'iteration: source'" in message
