"""starbte material: the folder in which ShengBTE ran."""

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
    printed,
    reject,
    write_conductivities,
)

CUBIC = Crystal()
LAYERED = Crystal(HEXAGONAL, HONEYCOMB | {(0, 0, 1): 0.1}, (7, 7, 5))


@pytest.mark.parametrize(
    "crystal",
    [
        "lfactor=0.4 lattvec=1 3*0 1 3*0 1",
        "LATTVEC = 4.0D-1, 0, 0,\n 0, .4, 0, ! T=5 / a remark\n 0, 0, 4e-1",
        "elements='Te/Ti', \"a!b\" lfactor=.4 lattvec=9*0 lattvec(1,1)=1 lattvec(2,2)=1 lattvec( 3, 3 ) = 1",
        "lattvec(1,:)=1 0 0 lattvec(2,1:3)=0 1 0 lattvec(3,:)=0 0 7 lattvec(3,:)=,,1 lfactor=0.4",
    ],
)
def test_control_is_read_as_a_namelist(starbte, tmp_path, crystal):
    source = CUBIC.write_shengbte(tmp_path / "run", (200,), flat=True)
    groups = f"$ALLOCATIONS ngrid=3*7 $END\r\n&crystal\n{crystal}\n/\n&parameters t = 2d2 /\n&flags T=T /\n"
    (source / "CONTROL").write_text("Title, with T=10\n" + groups)
    assert_keeps(starbte, source, CUBIC.modes(200))


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("CONTROL", "lfactor=0.4", "lfactor=O.4", "CONTROL:7: lfactor must be a number, not 'O.4'"),
        ("CONTROL", "lfactor=0.4", "lfactor=0,4", "CONTROL:7: lfactor has too many values"),
        ("CONTROL", "lattvec(:,3)", "lattvec(:,4)", "CONTROL:10: the subscripts of lattvec"),
        ("CONTROL", "lattvec(:,3)", "lattvec(:,2)", "CONTROL:10: &crystal needs lattvec"),
        ("CONTROL", "7 7 7", "7 7 8", "BTE.qpoints_full:343: the file has 343 rows instead of 392"),
        ("CONTROL", ".TRUE.\n&end", "", "&flags has no end"),
        ("CONTROL", "T=300", "", "give the temperature"),
        ("BTE.v", "\n", " 1\n", "BTE.v:2: the row has 3 columns instead of 4"),
        ("BTE.omega", "E+01", "E+02", "BTE.w_final:1: the mode has"),
        ("BTE.w_final", "E+01", "****", "BTE.w_final:1: expected a number"),
    ],
)
def test_bad_shengbte_files(starbte, tmp_path, name, old, new, cause):
    source = CUBIC.write_shengbte(tmp_path / "run", flat=True)
    edit(source / name, old, new)
    assert cause in reject(starbte, source)


@pytest.mark.parametrize(
    "crystal", [LAYERED, Crystal(HEXAGONAL, HONEYCOMB, (7, 7, 1))], ids=["bulk", "sheet"]
)
@pytest.mark.parametrize("layout", ["without-control", "2015"])
def test_other_layouts(starbte, tmp_path, crystal, layout):
    if layout == "2015":
        source = crystal.write_shengbte_2015(tmp_path / "run")
    else:
        source = crystal.write_shengbte(tmp_path / "run")
        crystal.write_reciprocal_lattice(source)
        (source / "CONTROL").unlink()
    table, process = make_table(starbte, source)
    assert moments(*columns(table)) == pytest.approx(moments(*crystal.modes()), rel=1e-8)
    principal = np.linalg.eigvalsh(crystal.conductivity())
    assert printed(process, "principal values") == pytest.approx(principal, rel=1e-3, abs=1e-6)


def test_the_runs_own_lattice_outweighs_an_edited_control(starbte, tmp_path):
    source = CUBIC.write_shengbte(tmp_path / "run")
    CUBIC.write_reciprocal_lattice(source)
    edit(source / "CONTROL", "lfactor=0.4", "lfactor=0.5")
    assert_keeps(starbte, source, CUBIC.modes())


@pytest.mark.parametrize("name", ["T112.5K", "T113K"])
@pytest.mark.parametrize("parameters", ["T=112.5", "T_min=100, T_max=200, T_step=12.5"])
def test_a_temperature_need_not_be_whole(starbte, tmp_path, name, parameters):
    source = CUBIC.write_shengbte(tmp_path / "run", (112.5, 200))
    (source / "CONTROL").write_text(CUBIC.control(parameters))
    (source / "T112.5K").rename(source / name)
    assert_keeps(starbte, source, CUBIC.modes(112.5), "--temperature", 112.5)


def reverse_modes(folder, branches):
    """Turns the rates at the zone's farthest point negative, and gives the conductivity that is left."""
    star = CUBIC.omega[CUBIC.first, 0].argmax()
    rates = np.loadtxt(folder / "BTE.w_final")
    rates[[branch * len(CUBIC.first) + star for branch in branches], 1] *= -1
    np.savetxt(folder / "BTE.w_final", rates)
    flow = CUBIC.capacity(300) * CUBIC.lifetime(300) * (CUBIC.velocity**2).sum(-1) / 3
    return flow.sum() - 2 * flow[CUBIC.star == star][:, branches].sum()


@pytest.mark.parametrize("first_rates", [None, 1.5])
def test_negative_rates_keep_the_heat_capacity_and_the_conductivity(starbte, tmp_path, first_rates):
    source = CUBIC.write_shengbte(tmp_path / "run", flat=True)
    if first_rates:
        np.savetxt(source / "BTE.w", np.loadtxt(source / "BTE.w_final") * [1, first_rates])
    conductivity = reverse_modes(source, [0, 1, 2])
    table, process = make_table(starbte, source, "--by", "frequency", bands=100)
    lifetime = CUBIC.lifetime(300).flat[CUBIC.omega.argmax()] / (first_rates or 1)
    assert table["relaxation_time"][-1] == pytest.approx(lifetime, rel=0.01, abs=0)  # less the scaling
    expected = [*moments(*CUBIC.modes())[:2], 3 * conductivity]
    assert moments(*columns(table)) == pytest.approx(expected, rel=1e-8)
    assert process.stderr == ""


def test_a_large_flow_against_the_heat_is_refused(starbte, tmp_path):
    source = CUBIC.write_shengbte(tmp_path / "run", flat=True)
    rates = np.loadtxt(source / "BTE.w_final")
    rates[: len(CUBIC.first), 1] *= -1
    np.savetxt(source / "BTE.w_final", rates)
    assert "the conductivity with the modes of negative rates is" in reject(starbte, source)


def test_its_own_conductivity_must_agree(starbte, tmp_path):
    source, own = CUBIC.write_shengbte(tmp_path / "run"), CUBIC.conductivity()
    path = source / "T300K/BTE.kappa_tensor"
    write_conductivities(path, {0: 0.8 * own, 1: 0.9 * own, 2: own})
    assert_keeps(starbte, source, CUBIC.modes())

    write_conductivities(path, {0: 0.8 * own, 1: 0.9 * own})
    assert f"BTE.kappa_tensor: ShengBTE's conductivity is {0.9 * own[0, 0]:.5g}" in reject(starbte, source)

    write_conductivities(path, {0: own, 1: 1.2 * own})  # as if BTE.w were copied over BTE.w_final
    table, process = make_table(starbte, source)
    assert moments(*columns(table)) == pytest.approx(moments(*CUBIC.modes()), rel=1e-8)
    assert f"the full solution conducts {1.2 * own[0, 0]:.4g}" in process.stderr
