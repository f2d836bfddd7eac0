"""starbte material: band tables from first-principles phonons."""

import re
import resource

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cases import box, exact_slab_conductivity, slab
from crystals import (
    AXES,
    HEXAGONAL,
    HONEYCOMB,
    PHONO3PY_SILICON,
    PUBLISHED,
    Crystal,
    columns,
    film_conductivity,
    make_table,
    moments,
)

CUBIC = Crystal()
SHEET = Crystal(HEXAGONAL, HONEYCOMB, (11, 11, 1))
TILT = Rotation.from_rotvec([0.3, 0.5, 0.7]).as_matrix()


@pytest.fixture(params=["alamode", "shengbte", "phono3py"])
def write(request, tmp_path):
    """Writes a crystal in each program's format."""
    return lambda crystal: getattr(crystal, f"write_{request.param}")(tmp_path / "source")


def printed(process, label):
    return [float(word) for word in re.search(rf"{label} +([-+.e\d ]+) ", process.stdout)[1].split()]


def reject(starbte, source, *options):
    process = starbte("material", source, "--bands", 8, "-o", "table.csv", *options, status=2)
    assert process.stdout == ""
    assert not any(starbte.folder.glob("*table.csv*"))
    return process.stderr


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


@pytest.mark.parametrize("source", PUBLISHED)
def test_real_crystals_keep_their_bulk_and_film_conductivities(starbte, data, source):
    bulk, films = PUBLISHED[source]
    table, process = make_table(starbte, data / source)
    assert (len(table), process.stderr) == (16, "")
    assert printed(process, "bulk conductivity") == pytest.approx([bulk], rel=1e-3)
    assert moments(*columns(table))[2] / 3 == pytest.approx(bulk, rel=1e-3)
    for thickness, conductivity in films.items():
        assert film_conductivity(*columns(table), thickness) == pytest.approx(conductivity, rel=0.015)


def test_real_phono3py_file_gives_its_own_kappa_when_cold(starbte, data):
    _, process = make_table(starbte, data / PHONO3PY_SILICON, "--temperature", 100)
    assert printed(process, "bulk conductivity") == pytest.approx([841.2949], rel=1e-5)


@pytest.mark.parametrize(("by", "bands"), [("mfp", 1), ("mfp", 12), ("frequency", 12)])
def test_bands_keep_the_sums_over_the_whole_zone(starbte, write, by, bands):
    table, process = make_table(starbte, write(CUBIC), "--by", by, bands=bands)
    assert 0.5 * bands < len(table) <= bands
    assert ("frequency" in table.dtype.names) == (by == "frequency")
    assert moments(*columns(table)) == pytest.approx(moments(*CUBIC.modes()), rel=1e-8)
    assert printed(process, "bulk conductivity") == pytest.approx([CUBIC.conductivity()[0, 0]], rel=1e-5)
    assert process.stderr == ""


def test_frequency_bands_hold_the_modes_of_their_intervals(starbte, write):
    table, _ = make_table(starbte, write(CUBIC), "--by", "frequency", bands=7)
    frequency = CUBIC.omega[CUBIC.omega > 0] / (2 * np.pi)
    assert table["frequency_width"] == pytest.approx(frequency.max() / 7)
    for band in table:
        inside = abs(frequency - band["frequency"]) <= 0.500001 * band["frequency_width"]
        assert band["heat_capacity"] == pytest.approx(CUBIC.modes()[2][inside].sum())


@pytest.mark.parametrize("by", ["mfp", "frequency"])
@pytest.mark.slow
def test_the_solver_reads_the_table(starbte, tmp_path, by):
    table, _ = make_table(starbte, CUBIC.write_alamode(tmp_path / "tau.dat"), "--by", by)
    result = starbte.solve(slab(box(100, size=1e-7), {"table": "table.csv"}, angles={"polar": 16}))
    exact = exact_slab_conductivity(np.column_stack(columns(table)), 1e-7)
    assert result["conductivity"]["effective"] == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize(
    "crystal",
    [
        pytest.param(Crystal(TILT, AXES | {(0, 0, 1): 0.3}), id="tilted-tetragonal"),
        pytest.param(Crystal(HEXAGONAL, HONEYCOMB | {(0, 0, 1): 0.1}, (7, 7, 5)), id="hexagonal"),
    ],
)
def test_anisotropy_is_measured_and_warned_of(starbte, write, crystal):
    _, process = make_table(starbte, write(crystal))
    principal = np.linalg.eigvalsh(crystal.conductivity())
    assert printed(process, "principal values") == pytest.approx(principal, rel=1e-3)
    assert "anisotropic" in process.stderr


def test_a_sheet_has_two_dimensions(starbte, write):
    source = write(SHEET)
    assert "for a sheet, use dimension 2" in make_table(starbte, source)[1].stderr
    _, process = make_table(starbte, source, "--dimension", 2)
    assert printed(process, "bulk conductivity") == pytest.approx([SHEET.conductivity()[0, 0]], rel=1e-5)
    assert process.stderr == ""


def test_two_dimensions_take_velocities_in_the_plane(starbte, tmp_path):
    table, process = make_table(starbte, CUBIC.write_alamode(tmp_path / "tau.dat"), "--dimension", 2)
    assert moments(*columns(table))[2] / 2 == pytest.approx(CUBIC.conductivity()[0, 0])
    assert "not a sheet" in process.stderr


@pytest.mark.parametrize("program", ["shengbte", "phono3py"])
def test_temperature_is_picked_among_several(starbte, tmp_path, program):
    source = getattr(CUBIC, f"write_{program}")(tmp_path / "source", (100, 200, 300, 400))
    assert all(word in reject(starbte, source, "--temperature", 230) for word in ("230 K", "100 to 400 K"))
    for temperature, options in {300: (), 100: ("--temperature", 100)}.items():
        table, process = make_table(starbte, source, *options)
        assert moments(*columns(table)) == pytest.approx(moments(*CUBIC.modes(temperature)))
        assert f"at {temperature} K" in process.stdout


def test_a_single_temperature_is_used_and_no_other(starbte, tmp_path):
    flat = CUBIC.write_shengbte(tmp_path / "flat", (80,), flat=True)
    for source in flat, CUBIC.write_alamode(tmp_path / "tau.dat", 80):
        assert "for 80 K, not 300 K" in reject(starbte, source, "--temperature", 300)
        assert moments(*columns(make_table(starbte, source)[0])) == pytest.approx(moments(*CUBIC.modes(80)))
        (tmp_path / "table.csv").unlink()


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
    assert moments(*columns(make_table(starbte, source)[0])) == pytest.approx(moments(*CUBIC.modes(200)))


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
        ("BTE.v", "\n", " 1\n", "BTE.v:1: the row has 4 columns instead of 3"),
        ("BTE.omega", "E+01", "E+02", "BTE.w_final:1: the mode has"),
        ("BTE.w_final", "E+01", "****", "BTE.w_final:1: expected a number"),
    ],
)
def test_bad_shengbte_files(starbte, tmp_path, name, old, new, cause):
    source = CUBIC.write_shengbte(tmp_path / "run", flat=True)
    edit(source / name, old, new)
    assert cause in reject(starbte, source)


def test_negative_rates_are_left_out_with_a_warning(starbte, tmp_path):
    source = CUBIC.write_shengbte(tmp_path / "run", flat=True)
    rates = np.loadtxt(source / "BTE.w_final")
    rates[-len(CUBIC.first) :, 1] *= -1
    np.savetxt(source / "BTE.w_final", rates)
    table, process = make_table(starbte, source)
    assert table["heat_capacity"].sum() == pytest.approx(CUBIC.capacity(300)[:, :2].sum())
    assert "negative rates" in process.stderr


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


def test_phono3py_adds_isotopes_and_boundaries(starbte, tmp_path):
    isotopes = np.full((len(CUBIC.first), 3), 0.01)
    source = CUBIC.write_phono3py(tmp_path / "kappa.hdf5", gamma_isotope=isotopes, boundary_mfp=0.05)
    table, process = make_table(starbte, source)
    speed, lifetime, capacity = CUBIC.modes()
    lifetime = 1 / (1 / lifetime + 4e12 * np.pi * 0.01 + speed / 5e-8)
    assert moments(*columns(table)) == pytest.approx(moments(speed, lifetime, capacity))
    assert "but its lifetimes give" in process.stderr


def test_bad_phono3py_files(starbte, tmp_path):
    source = tmp_path / "kappa.hdf5"
    assert "no dataset 'gamma'" in reject(starbte, CUBIC.write_phono3py(source, gamma=None))
    assert "shape of dataset 'gamma'" in reject(starbte, CUBIC.write_phono3py(source, gamma=np.ones((1, 3))))
    source.write_bytes(source.read_bytes()[:3000])
    assert (
        reject(starbte, source) == f"starbte: {source}: the HDF5 file is cut off, damaged or being written\n"
    )


def test_missing_sources(starbte):
    assert "cannot read tau.dat" in reject(starbte, "tau.dat")
    assert "has no CONTROL" in reject(starbte, ".")


def test_nothing_is_lost(starbte, tmp_path):
    source = CUBIC.write_alamode(tmp_path / "tau.dat")
    starbte.write("table.csv", "earlier")
    before = {path: path.read_text() for path in tmp_path.iterdir()}
    assert "its own source" in starbte("material", source, "--bands", 8, "-o", "tau.dat", status=2).stderr

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    process = starbte("material", source, "--bands", 8, "-o", "table.csv", status=1, preexec_fn=fill_disk)
    assert "table.csv: cannot write" in process.stderr
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before
