"""Values in the wrong unit draw warnings, and users' names stay text in the results."""

import numpy as np
import pytest

from cases import BANDS, box, gray, isothermal, mesh_file, silicon, slab, table_text
from meshing import jittered_mesh
from starbte import read
from starbte.results.files import read_rows

FILM = box(2, size=1e-7)


def warnings(starbte, case):
    return starbte("check", starbte.save(case)).stderr


@pytest.mark.parametrize(
    ("factors", "warning"),
    [
        ([1e-3, 1, 1], "a top velocity of 8 m/s"),
        ([1e2, 1, 1], "a top velocity of 8e+05 m/s"),
        ([1, 1e12, 1], "are its values in s?"),
        ([1, 1, 1e-6], "a heat capacity of 1.5 J/m^3/K"),
    ],
    ids=["km/s", "cm/s", "ps", "J/cm3/K"],
)
def test_bands_in_another_unit(starbte, factors, warning):
    table = starbte.write("bands.txt", table_text(BANDS * factors))
    (message,) = warnings(starbte, slab(FILM, {"table": table})).splitlines()
    assert warning in message


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"mesh": box(2, size=100)}, "100 metres wide; does the case need a mesh.scale?"),
        ({"mesh": box(2, size=100) | {"scale": 1e9}}, "1e+11 metres wide; is mesh.scale"),
        ({"mesh": FILM | {"scale": 1e-9}}, "1e-16 metres wide; is mesh.scale"),
        ({"time": {"end": 10, "step": 1}}, "runs for 10 seconds"),
    ],
)
def test_sizes_in_another_unit(starbte, changes, warning):
    assert warning in warnings(starbte, slab(FILM, silicon(2)) | changes)


@pytest.mark.parametrize(
    "case",
    [slab(box(2), gray(1)), slab(FILM, silicon(2), solver={"equation": "fourier"})],
    ids=["ones", "fourier"],
)
def test_sound_units_draw_no_warning(starbte, case):
    assert warnings(starbte, case) == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "0,0\n0.5,0.5\n",
        "0,\n0.5,\n",
        "0\n0,5\n",
        "Transmission from a to b\n\nTransmission,Reverse transmission,\n0,0,\n0.5,0.5,\n",
    ],
)
def test_spellings_of_a_transmission_agree(starbte, text):
    mesh = jittered_mesh("segment", 2).replace("\n3 1 2 3 3 ", "\n3 1 2 4 4 ")
    table = starbte.write("bands.txt", "1 1 1\n1 2 1\n")
    materials = {"a": {"table": table, "regions": 4}, "b": {"table": table, "regions": 3}}
    case = slab(mesh_file(starbte.write("mesh.msh", mesh)), None, materials=materials)

    def heat_flow(table):
        interface = {"between": ["a", "b"], "transmission": starbte.write("crossing.csv", table)}
        return starbte.solve(case | {"interfaces": [interface]}).heat_flow("xmax")

    assert heat_flow(text) == heat_flow("0\n0.5\n") > 0


def test_names_stay_text(starbte):
    risky, plain = ["=1+1", "+a", "-b", "@c", " =d", "'=1+1"], ['a,"b"\nc', "d;=e", "<&é>", "007", "'f"]
    mesh = jittered_mesh("segment", 2).replace("domain", "1e3").encode().replace(b"xmax", b"k\xfchl")
    (starbte.folder / "mesh.msh").write_bytes(mesh)
    case = {
        "mesh": mesh_file("mesh.msh"),
        "materials": {'</a>"': gray(1) | {"regions": "1e3"}},
        "default_boundary": isothermal(1),
        "probes": {name: [0.5] for name in risky + plain},
        "time": {"end": 1, "step": 1, "tolerance": "off", "initial_temperature": 0},
    }
    result = starbte.solve(case)
    headings, _ = read_rows(result.folder / "probes.csv")
    assert set(headings[1::2]) == {*(f"'{name}" for name in risky), *plain}
    assert set(list(result.curves)[1::2]) == {*risky, *plain}
    assert '"d;=e"' in (result.folder / "probes.csv").read_text()
    assert set(result.probes) == {*risky, *plain}
    assert result["case"]["materials"]['</a>"']["regions"] == "1e3"
    assert set(result["boundaries"]) == {"xmin", "2"}
    assert np.isfinite(result.cells["temperature"]).all()

    starbte(
        "run", "case.yaml", "-o", result.folder, "--resume", "--set", "time.end=2", "--cpus", 1, "--gpus", 0
    )
    assert read(result.folder).summary["time"]["steps"] == 2


def test_a_name_that_is_not_utf_8_is_refused(starbte):
    assert "not in UTF-8" in starbte.reject(slab(box(2), gray(1)), "--set", "probes.k\udcfchl=[0.5]")
