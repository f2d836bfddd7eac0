"""starbte material: ALAMODE's .result, and the lifetimes that its analyzer prints."""

import numpy as np
import pytest

from crystals import (
    HEXAGONAL,
    HONEYCOMB,
    Crystal,
    assert_keeps,
    columns,
    edit,
    make_table,
    moments,
    reject,
    write_conductivities,
)

CUBIC = Crystal()
ISOTOPES = "Isotope effects are included."


def rewrite_rows(path, change):
    header = "".join(path.read_text().splitlines(keepends=True)[:5])
    rows = np.loadtxt(path)
    change(rows)
    np.savetxt(path, rows, header=header.rstrip(), comments="")


@pytest.mark.parametrize("speed", [0, 1e-13, 70], ids=["rest", "noise", "degenerate"])
def test_a_stray_speed_changes_nothing(starbte, tmp_path, speed):
    """The analyzer prints the speed of one member of a star, and the conductivity of all."""
    source = CUBIC.write_alamode(tmp_path / "tau.dat")
    rewrite_rows(source, lambda rows: rows[::7, 4].fill(speed))
    assert_keeps(starbte, source, CUBIC.modes())


@pytest.mark.parametrize("form", ["alamode", "result"])
def test_classical_runs_stay_classical(starbte, tmp_path, form):
    crystal = Crystal(classical=True)
    assert_keeps(starbte, getattr(crystal, f"write_{form}")(tmp_path / "source"), crystal.modes())


def test_conductivities_must_follow_from_the_frequencies(starbte, tmp_path):
    source = CUBIC.write_alamode(tmp_path / "tau.dat")
    edit(source, "300 K", "100 K")
    assert "do not follow from their frequencies" in reject(starbte, source)


@pytest.mark.parametrize(
    ("crystal", "points", "branches", "evidence"),
    [
        (CUBIC, (2, 20), (1, 3), ";"),
        (CUBIC, (1, 20), (2, 3), ";"),
        (CUBIC, (1, 20), (1, 2), ";"),
        (CUBIC, (1, 15), (1, 3), ", whose multiplicities add up to no grid"),
        (Crystal(HEXAGONAL, HONEYCOMB, (11, 11, 1)), (1, 9), (1, 3), ", whose multiplicities"),
        (Crystal(branches=(2e13, 3e13, 4e13, 5e13, 6e13, 7e13)), (1, 20), (1, 3), ", of 20 and 6 in crystal"),
    ],
)
def test_a_part_does_not_pass_for_the_crystal(starbte, tmp_path, crystal, points, branches, evidence):
    source = crystal.write_alamode(tmp_path / "tau.dat")
    if "crystal" in evidence:
        crystal.write_result(tmp_path / "crystal.result")
    rows = [
        r for r in np.loadtxt(source) if points[0] <= r[0] <= points[1] and branches[0] <= r[1] <= branches[1]
    ]
    header = source.read_text().splitlines()[:2]
    header += ["# kpoint range {} {}".format(*points), "# mode range {} {}".format(*branches)]
    np.savetxt(source, rows, header="\n".join(header), comments="")
    cause = "only k points {} to {} and modes {} to {}".format(*points, *branches)
    assert cause + evidence in reject(starbte, source)


def test_bad_alamode_files(starbte, tmp_path):
    source = CUBIC.write_alamode(tmp_path / "tau.dat")
    lines = source.read_text().splitlines(keepends=True)
    for text, cause in {
        "".join(lines[:-3]): "has 57 modes, but its header promises 60",
        "".join(lines)[:-100]: "tau.dat:65: the row has",
        "".join(lines[5:]): "analyze_phonons.py --calc tau",
    }.items():
        source.write_text(text)
        assert cause in reject(starbte, source)


def test_isotope_rates_are_added_unless_the_run_had_none(starbte, tmp_path):
    source = CUBIC.write_result(tmp_path / "crystal.result")
    CUBIC.write_isotopes(tmp_path / "crystal.self_isotope", 1e10)
    speed, lifetime, capacity = CUBIC.modes()
    process = assert_keeps(starbte, source, (speed, 1 / (1 / lifetime + 1e10), capacity))
    assert "ALAMODE with isotopes" in process.stdout
    write_conductivities(tmp_path / "crystal.kl", {300: CUBIC.conductivity()})
    assert_keeps(starbte, source, CUBIC.modes())


def test_isotope_rates_of_another_crystal_are_refused(starbte, tmp_path):
    source = CUBIC.write_result(tmp_path / "crystal.result")
    Crystal(branches=(1e13, 2e13, 3e13)).write_isotopes(tmp_path / "crystal.self_isotope", 1e10)
    assert "crystal.self_isotope:2: the mode has" in reject(starbte, source)


@pytest.mark.parametrize(
    ("form", "name", "remark", "advice"),
    [
        ("result", "crystal.kl", ISOTOPES, "ISOTOPE = 2"),
        ("result", "crystal.kl", "", "another run"),
        ("result", "crystal.kl4", "", "scattering that the source lacks"),
        ("alamode", "crystal.kl", "", "another run"),
    ],
)
def test_the_conductivity_beside_a_source_must_agree(starbte, tmp_path, form, name, remark, advice):
    source = getattr(CUBIC, f"write_{form}")(tmp_path / ("crystal.result" if form == "result" else "tau.dat"))
    write_conductivities(tmp_path / name, {200: np.eye(3), 300: CUBIC.conductivity()}, remark)
    assert_keeps(starbte, source, CUBIC.modes())
    write_conductivities(tmp_path / name, {300: 0.9 * CUBIC.conductivity()}, remark)
    message = reject(starbte, source)
    assert f"{name}: ALAMODE's conductivity is {0.9 * CUBIC.conductivity()[0, 0]:.5g}" in message
    assert advice in message


def test_degenerate_modes_share_their_linewidth(starbte, tmp_path):
    even, uneven = (Crystal(branches=(2e13, 2e13, 4e13)) for _ in range(2))
    uneven.rate = lambda temperature: even.rate(temperature) * [0.5, 1.5, 1]
    assert_keeps(starbte, uneven.write_result(tmp_path / "crystal.result"), even.modes())


def test_a_restarted_result_may_be_in_any_order(starbte, tmp_path):
    source = CUBIC.write_result(tmp_path / "crystal.result", (0, 150, 300))
    head, *blocks = source.read_text().split("#GAMMA_EACH\n")
    source.write_text("#GAMMA_EACH\n".join([head, *blocks[::-1]]).replace("\n", "\r\n"))
    assert_keeps(starbte, source, CUBIC.modes())


def test_modes_without_a_linewidth_only_store_heat(starbte, tmp_path):
    crystal = Crystal()
    crystal.rate = lambda temperature: CUBIC.rate(temperature) * [1, 1, 0]
    table, process = make_table(starbte, crystal.write_result(tmp_path / "crystal.result"))
    speed, lifetime, capacity = CUBIC.modes()
    moving = np.arange(len(speed)) % 3 < 2
    assert moments(*columns(table)) == pytest.approx(moments(speed * moving, lifetime, capacity), rel=1e-8)
    assert "342 of the 1029 modes have no lifetime" in process.stderr


def test_bad_results(starbte, tmp_path):
    source = CUBIC.write_result(tmp_path / "crystal.result", (200, 300))
    whole = source.read_text()
    for text, cause in {
        whole[: whole.rindex("#GAMMA_EACH")]: "only 59 of the 60 modes have linewidths",
        "\n".join(whole.splitlines()[:-2]): "should have 2 linewidths",
        whole[:1000]: "cut off",
        whole.replace("200 300 100", "200 400 100"): "should have 3 linewidths",
        whole.replace("7 7 7", "7 7 8"): "stand for 343 of the grid's 392",
        whole.replace("#GAMMA_EACH\n1 1", "#GAMMA_EACH\n21 1"): "the k point must be from 1 to 20",
    }.items():
        source.write_text(text)
        assert cause in reject(starbte, source)
    assert "only the four-phonon rates" in reject(starbte, CUBIC.write_result(tmp_path / "a.4ph.result"))
