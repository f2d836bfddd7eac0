"""`starbte.read`. The harness is built on it, so every other test uses it too."""

import re
import subprocess
import sys

import numpy as np
import pytest

from cases import box, grating, gray, slab
from harness import ROOT
from starbte import BadInput, read


def modules_after(statements):
    script = f"import sys, starbte; {statements}; print(*sys.modules)"
    return subprocess.check_output(
        [sys.executable, "-Bc", script], cwd=ROOT / "tools/python", text=True
    ).split()


def test_summaries_and_traces_need_no_library_and_arrays_only_numpy(starbte):
    opening = f"result = starbte.read('{starbte.solve(slab(box(4), gray(1)), '--trace').folder}')"
    assert "numpy" not in modules_after(f"{opening}; result.summary, result.residuals, result.tasks")
    loaded = modules_after(f"{opening}; result.fields, result.convergence")
    assert {"numpy", "matplotlib", "meshio"}.intersection(loaded) == {"numpy"}


def test_the_files_of_a_transient_run_agree(starbte):
    result = read(str(starbte.solve(grating(gray(1), 1, 0.3, 3, cells=4, polar=1), "--trace").folder))
    assert result.histories["time"] == pytest.approx([0, 0.1, 0.2, 0.3])
    assert result.histories["crest"][-1] == result.summary["probes"]["crest"]["temperature"]
    assert result.convergence["sweep"][-1] == result.summary["sweeps"]
    assert result.residuals == list(result.convergence["residual"])
    last = result.read_fields(result.frames[max(result.frames)])
    np.testing.assert_array_equal(last.cell_data["temperature"], result.fields.cell_data["temperature"])
    solves = [task for task in result.tasks if task.kind == "solve"]
    assert len(solves) == result.summary["run"]["tasks"]["solve"]["cpu"]


@pytest.mark.parametrize("part", ["frames", "tasks"])
def test_a_file_that_the_run_did_not_write_is_named(starbte, part):
    folder = starbte.solve(slab(box(4), gray(1))).folder
    with pytest.raises(BadInput, match=rf"cannot read {folder}/\w+\.\w+: No such file"):
        getattr(read(folder), part)


def test_an_array_of_another_mesh_is_refused(starbte):
    own, other = (starbte.solve(slab(box(n), gray(1))).folder / "fields.vtu" for n in (4, 5))
    array = re.compile(r'<DataArray Name="region".*?</DataArray>', re.DOTALL)
    own.write_text(array.sub(array.search(other.read_text())[0], own.read_text()))
    with pytest.raises(BadInput, match="is damaged: its array 'region' has 5 rows, not 4"):
        _ = read(own.parent).fields
