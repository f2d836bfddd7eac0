"""starbte material: phono3py's kappa-*.hdf5."""

import numpy as np
import pytest

from crystals import AXES, VOIGT, Crystal, assert_keeps, columns, make_table, moments, printed, reject

CUBIC = Crystal()
LAYERED = Crystal(bonds=AXES | {(0, 0, 1): 0.95}, grid=(7, 7, 9))
KAPPA = LAYERED.conductivity()[VOIGT][None]


def scattered(crystal, rate, boundary):
    """The lifetimes of the whole zone with more scattering, and the modes that have them."""
    speed = np.linalg.norm(crystal.velocity, axis=-1)
    lifetime, live = 1 / (crystal.rate(300) + rate + speed / boundary), crystal.omega > 0
    return lifetime, (speed[live], lifetime[live], crystal.capacity(300)[live])


def test_all_scattering_is_added(starbte, tmp_path):
    ones = np.ones((len(CUBIC.first), 3))
    _, modes = scattered(CUBIC, 4e12 * np.pi * 0.03, 5e-8)
    rates = {"gamma_isotope": 0.01 * ones, "gamma_elph": [0.02 * ones], "boundary_mfp": 0.05}
    for kappa in None, moments(*modes)[2] / 3 * np.eye(3)[VOIGT][None]:
        assert_keeps(starbte, CUBIC.write_phono3py(tmp_path / "kappa.hdf5", kappa=kappa, **rates), modes)


@pytest.mark.parametrize("name", ["kappa_RTA", "kappa_intra", "kappa_intra_RTA"])
def test_fuller_solutions_give_their_lifetimes(starbte, tmp_path, name):
    source = LAYERED.write_phono3py(
        tmp_path / "kappa.hdf5", gv_by_gv=None, kappa=1.2 * KAPPA, **{name: KAPPA}
    )
    table, process = make_table(starbte, source)
    assert moments(*columns(table)) == pytest.approx(moments(*LAYERED.modes()), rel=1e-8)
    assert printed(process, "principal values") == pytest.approx(np.sort(KAPPA[0, :3]), rel=1e-3)
    assert f"the full solution conducts {0.4 * KAPPA.sum():.4g}" in process.stderr


@pytest.mark.parametrize(
    "basis", [np.eye(3), [[1, 2, 0], [0, 1, 0], [1, 1, 1]]], ids=["plain", "generalised"]
)
def test_a_reducible_solution_has_the_frequencies_of_the_whole_grid(starbte, tmp_path, basis):
    points = LAYERED.points[LAYERED.first] @ np.transpose(basis)
    changes = {
        "frequency": LAYERED.omega / (2e12 * np.pi),
        "qpoint": points - points.round(),
        "gv_by_gv": None,
    }
    source = LAYERED.write_phono3py(tmp_path / "kappa.hdf5", Q_matrix=basis, **changes)
    assert_keeps(starbte, source, LAYERED.modes())


def test_a_wigner_solution_shows_its_speeds_in_its_modes(starbte, tmp_path):
    lifetime, modes = scattered(LAYERED, 1e-3, 5e-8)
    weight = (LAYERED.capacity(300) * lifetime)[LAYERED.first, :, None]
    kappas = weight * LAYERED.star_products()[..., VOIGT[0], VOIGT[1]]
    changes = dict.fromkeys(["group_velocity", "gv_by_gv", "kappa"])
    changes |= {"boundary_mfp": 0.05, "kappa_P_RTA": [kappas.sum((0, 1))]}
    source = tmp_path / "kappa.hdf5"
    assert "--wigner" in reject(starbte, LAYERED.write_phono3py(source, **changes))
    LAYERED.write_phono3py(source, mode_kappa_P_RTA=[len(LAYERED.points) * kappas], **changes)
    assert_keeps(starbte, source, modes)


def test_its_own_conductivity_is_met_or_refused(starbte, tmp_path):
    source, (speed, lifetime, capacity) = tmp_path / "kappa.hdf5", LAYERED.modes()
    assert_keeps(
        starbte, LAYERED.write_phono3py(source, kappa=0.995 * KAPPA), (speed, 0.995 * lifetime, capacity)
    )
    assert (
        "scaled to agree" in make_table(starbte, LAYERED.write_phono3py(source, kappa=1.02 * KAPPA))[1].stderr
    )
    message = reject(starbte, LAYERED.write_phono3py(source, kappa=0.5 * KAPPA))
    assert (
        f"kappa is {KAPPA.sum() / 6:.5g} W/m/K at 300 K, but the lifetimes give {KAPPA.sum() / 3:.5g}"
        in message
    )


def test_bad_phono3py_files(starbte, tmp_path):
    source = tmp_path / "kappa.hdf5"
    assert "no dataset 'gamma'" in reject(starbte, CUBIC.write_phono3py(source, gamma=None))
    assert "shape of dataset 'gamma'" in reject(starbte, CUBIC.write_phono3py(source, gamma=np.ones((1, 3))))
    assert "only 343 of the mesh's 512" in reject(starbte, CUBIC.write_phono3py(source, mesh=[8, 8, 8]))
    source.write_bytes(source.read_bytes()[:3000])
    assert (
        reject(starbte, source) == f"starbte: {source}: the HDF5 file is cut off, damaged or being written\n"
    )
