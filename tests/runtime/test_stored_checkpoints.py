"""Checkpoints that release 0.1.0 wrote still open."""

import json
import shutil

import pytest
from test_checkpoints import run_in

from cases import exact_profile
from harness import ROOT, TIGHT, Result, assert_agree, mpirun

OLD_SILICON = ("--set", "materials.silicon.builtin=acoustic_silicon")


def test_format_1_still_opens(starbte):
    """It holds the first two steps of a grating."""
    shutil.copytree(ROOT / "tests/stored/format-1/grating", starbte.folder / "out")
    result = run_in(starbte, "out", starbte.folder / "out/case.yaml", "--resume")
    assert len(result.curves["time"]) == 1 + result["time"]["steps"] == 11
    assert result.curves["crest"][-1] == pytest.approx(exact_profile("grating", "gray;Kn=1")[0.24], abs=3e-3)


@pytest.mark.parametrize("name", ["cell-steady", "cell-transient", "silicon-steady", "silicon-transient"])
@pytest.mark.parametrize("launcher", [(), pytest.param(mpirun(3), marks=pytest.mark.slow)], ids=["1", "3"])
def test_format_1_resumes_with_its_history(starbte, name, launcher):
    """Release 0.1.0 stopped them early. The cell has periods, mirrors and an interface."""
    stored = ROOT / "tests/stored/format-1" / name
    shutil.copytree(stored, starbte.folder / "out")
    fixed = ("--set", "time.tolerance=off") if "transient" in name else ()
    result = run_in(starbte, "out", stored / "case.yaml", "--resume", *fixed, launcher=launcher)
    assert "keeps the silicon of release 0.1.0" in result.process.stderr
    whole = run_in(starbte, "whole", stored / "case.yaml", *fixed, *OLD_SILICON)
    assert_agree(result, whole)
    assert result["sweeps"] < whole["sweeps"] + 10
    for table in stored.glob("*.csv"):
        assert (result.folder / table.name).read_text().startswith(table.read_text())


@pytest.mark.parametrize("name", ["fourier-steady", "fourier-transient"])
def test_format_1_resumes_by_fouriers_law(starbte, name):
    """Release 0.1.0 solved it as a gray solid, whose steps so far differ by the error of 12 cells."""
    stored = ROOT / "tests/stored/format-1" / name
    shutil.copytree(stored, starbte.folder / "out")
    fixed = ("--set", "time.tolerance=off") if "transient" in name else ()
    result = run_in(starbte, "out", stored / "case.yaml", "--resume", *fixed)
    assert_agree(
        result,
        run_in(starbte, "whole", stored / "case.yaml", *fixed, *OLD_SILICON),
        share=0.03 if fixed else 1e-8,
    )
    for table in stored.glob("*.csv"):
        assert (result.folder / table.name).read_text().startswith(table.read_text())
    time = f"time={{end: 1e-15, step: 1e-15, initial_temperature: {{result: {stored}}}}}"
    started = starbte.solve(stored / "case.yaml", "--set", time, "--set", "solver.equation=boltzmann")
    assert "only the lattice temperature" in started.process.stderr


def test_format_1_resumes_twice_with_cold_walls_and_tables(starbte):
    """Today's silicon would refuse those walls, and its interface with the table would need a rule."""
    stored = ROOT / "tests/stored/format-1/silicon-on-table"
    shutil.copytree(stored, starbte.folder / "out")
    run_in(starbte, "out", stored / "case.yaml", "--resume", "--set", "solver.max_sweeps=8", status=3)
    result = run_in(starbte, "out", stored / "case.yaml", "--resume")
    whole = json.loads((stored / "whole.json").read_text())
    assert result.heat_flow("right") == pytest.approx(whole["boundaries"]["right"]["heat_flow"], rel=1e-8)


def test_format_1_is_a_start_with_its_flux_wall(starbte):
    """Saved again without another step, it has the same unknowns, but its walls' loads in other units."""
    stored = ROOT / "tests/stored/format-1/silicon-steady"
    shutil.copytree(stored, starbte.folder / "again")
    run_in(starbte, "again", stored / "case.yaml", "--resume", "--set", "solver.max_sweeps=1", status=3)
    time = "time={{end: 1e-11, step: 1e-11, initial_temperature: {{result: {}}}}}"
    old, new = (
        starbte.solve(stored / "case.yaml", *TIGHT, *OLD_SILICON, "--set", time.format(start))
        for start in (stored, starbte.folder / "again")
    )
    assert_agree(old, new)
    flux = old.arrays("CellData", old.frames[0])["heat_flux"][:, 0]
    assert flux[1] == pytest.approx(-1e8 - 1e15 * 5e-8, rel=0.01)


def test_a_checkpoint_of_sampled_loads_resumes(starbte):
    """One of the first cell's two Gauss points lay in the hot layer. The source brings 0.5 more."""
    stored = ROOT / "tests/stored/format-1/sampled-loads"
    folder = shutil.copytree(stored, starbte.folder / "out")
    starbte("run", stored / "case.yaml", "-o", folder, "--resume", "--cpus", 1, "--gpus", 0)
    assert Result(folder).cells["energy_temperature"].mean() == pytest.approx(300 + 0.125 + 0.5, abs=1e-7)
