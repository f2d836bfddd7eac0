"""Sources and wall values from a file of points."""

import numpy as np
import pytest

from cases import DIFFUSE, box, gray, isothermal, silicon, slab
from harness import TIGHT, assert_agree

SQUARE = np.array([[0, 0], [1, 0], [0, 1], [1, 1], [0.3, 0.6]])
SAMPLES = np.column_stack([SQUARE, 1 + 2 * SQUARE[:, 0] + 4 * SQUARE[:, 1]])  # 4 on average


def rows(values, separator=" ", header=""):
    return header + "".join(separator.join(f"{value:.17g}" for value in row) + "\n" for row in values)


def heated(starbte, text, mesh=None, **options):
    source = {"power_density": {"points": starbte.write("q.csv", text)} | options}
    return slab(mesh or box(4, 4), gray(1), sides=DIFFUSE, sources=[source], angles={"polar": 1})


def test_linear_fields_equal_their_formulas(starbte):
    """The source fills the cube. Each wall's points lie in its plane, and all are in other units."""
    cloud = np.vstack([list(np.ndindex(2, 2, 2)), np.random.default_rng(3).random((200, 3))])
    x, y, z = cloud.T

    def case(power_density, temperature, heat_flux):
        walls = {"xmin": isothermal(temperature), "zmax": {"type": "flux", "heat_flux": heat_flux}}
        mesh = box(2, 2, 2, size=1e-6, simplices=True)
        return slab(
            mesh, silicon(2), sides=DIFFUSE, boundaries=walls, sources=[{"power_density": power_density}]
        )

    def points(name, columns, scale, header=""):
        return {"points": starbte.write(name, rows(np.transpose(columns), ",", header)), "scale": scale}

    given = case(
        points("q.csv", [1e3 * x, 1e3 * y, z, 1e14 * (1 + x - 2 * y + 3 * z)], [1e-9, 1e-9, 1e-6]),
        points("t.csv", [z, y, 300 + y - 2 * z], 1e-6, "z,y,T (K)\n"),
        points("f.csv", [x, y, np.ones_like(z), 1e8 * (x + 2 * y)], 1e-6),
    )
    formulas = case("1e14 + 1e20 * (x - 2*y + 3*z)", "300 + 1e6 * (y - 2*z)", "1e14 * (x + 2*y)")
    result = starbte.solve(given, *TIGHT)
    assert_agree(result, starbte.solve(formulas, *TIGHT), share=1e-11)
    assert "warning" not in result.process.stderr


def test_peak_on_a_graded_grid_keeps_its_power(starbte):
    x, y = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 1, 101), np.linspace(0, 1, 300) ** 3))
    density = np.exp(-(((x - 0.5) / 0.1) ** 2) - y / 0.1)
    result = starbte.solve(heated(starbte, rows(np.transpose([x, y, density])), box(30, 30)))
    assert result["source_power"] == pytest.approx(0.01 * np.sqrt(np.pi) * (1 - np.exp(-10)), rel=1e-3)


COMSOL = "% Model: fin.mph\n% Dimension: 2\n% Nodes: 5\n% Description: Total heat source\n% Length unit: m\n"
EXTRA = np.column_stack([SAMPLES[:, :2], np.full(5, 300), SAMPLES[:, 2]])
FORMS = {
    "bare": (rows(SAMPLES), {}),
    "named": (rows(SAMPLES[:, ::-1], ",", "Value,Y [m],X [m]\n"), {}),
    "by-its-key": (rows(EXTRA, "\t", "x\ty\tT\tPower density (W/m³)\n"), {}),
    "spreadsheet": (rows(SAMPLES, ";", "Joule heat\n\nx;y;Q\n").replace(".", ",").replace("\n", "\r\n"), {}),
    "comsol": (rows(SAMPLES, "    ", COMSOL + "% x     y     ht.Qtot (W/m^3) @ t=0\n"), {}),
    "comsol-csv": (rows(SAMPLES, ",", COMSOL + "% X,Y,ht.Qtot (W/m^3) @ t=0\n"), {}),
    "comsol-column": (rows(EXTRA, " ", "% x y T (K) @ V=1 ec.Qh (W/m^3) @ V=1\n"), {"column": "ec.Qh"}),
    "count-only": (rows(SAMPLES, "\t", "% Nodes: 5\n"), {}),
    "holes": ("0.5 0.5 NaN\n" + rows(SAMPLES), {}),
    "repeats": (rows(SAMPLES) + "0.5 0.5 0\n0.5 0.5 8\n", {}),
    "flat-in-z": (rows(np.insert(SAMPLES, 2, 7, axis=1)), {}),
    "uniform-in-y": ("x Q\n0 0\n0.5 8\n1 0\n", {}),
    "cell-centres": ("0.25 3\n0.75 5\n", {}),
    "one-point": ("5 5 4\n", {}),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_file(starbte, form):
    text, options = FORMS[form]
    result = starbte.solve(heated(starbte, text, **options))
    assert result["source_power"] == pytest.approx(4, rel=1e-12)
    assert "warning" not in result.process.stderr


MICRONS = {
    "brackets": "x (um),y [µm],value\n",
    "suffixes": "x_um,y/μm,Q_W_per_m3\n",
    "row": "x,y,Q\nmicrons,um,W/m^3\n",
    "commented-row": "# x y Q\n# um um W/m^3\n",
    "other-names": "# east (um), north (um), heat\n",
    "after-a-colon": "# columns: x (um) y (um) value\n",
    "comsol": "% Length unit: µm\n% x,y,ht.Qtot (W/m^3)\n",
    "title": "Joule heat, coordinates in um\nx,y,Q\n",
}


@pytest.mark.parametrize("form", MICRONS)
def test_the_unit_of_a_file_is_its_scale(starbte, form):
    text, mesh = rows(SAMPLES, " " if "#" in MICRONS[form] else ",", MICRONS[form]), box(4, 4, size=1e-6)
    for options in {}, {"scale": 1e-6}:
        result = starbte.solve(heated(starbte, text, mesh, outside=0, **options))
        assert result["source_power"] == pytest.approx(4e-12, rel=1e-8, abs=0)
    message = starbte.reject(heated(starbte, text, mesh, scale=1e-9))
    assert all(words in message for words in ("case.yaml:", "scale is 1e-09 m", "q.csv:", "x in um"))


def test_each_axis_has_its_own_unit(starbte):
    text = rows(SAMPLES * [1e3, 1, 1], ",", "x (nm),y (um),value\n")
    result = starbte.solve(heated(starbte, text, box(4, 4, size=1e-6), outside=0))
    assert result["source_power"] == pytest.approx(4e-12, rel=1e-8, abs=0)


def test_beyond_the_points(starbte):
    """They cover the left half, where the field rises from 0 to 2."""
    x = np.linspace(0, 0.5, 21)
    text = rows(np.transpose([x, 4 * x]))
    continued, ended = (starbte.solve(heated(starbte, text, **options)) for options in ({}, {"outside": 0}))
    assert continued["source_power"] == pytest.approx(1.5, rel=1e-13)
    assert "take the value at the points' edge" in continued.process.stderr
    assert ended["source_power"] == pytest.approx(0.5, rel=1e-13)
    assert "warning" not in ended.process.stderr
    assert "Check the points' 'scale'" in starbte.reject(heated(starbte, text, outside=0, scale=1e-9))
    missed = starbte.solve(heated(starbte, rows(np.transpose([x + 2, x])), outside=0))
    assert "miss every place" in missed.process.stderr


@pytest.mark.parametrize(
    ("text", "options", "place", "cause"),
    [
        (rows(SAMPLES), {"scale": 1e3}, "case.yaml", "span 1.41e+03 m, and the mesh only 1.41 m"),
        (rows(SAMPLES), {"scale": 1e-3}, "case.yaml", "far from the points"),
        (rows(SAMPLES), {"scael": 1}, "case.yaml", "did you mean 'scale'"),
        (rows(SAMPLES), {"points": "absent.csv"}, "case.yaml", "absent.csv: No such file"),
        (rows(SAMPLES), {"column": "Q"}, "case.yaml", "no header"),
        (rows(EXTRA), {"scale": [1, 1]}, "case.yaml", "each of x, y and z"),
        (rows(SAMPLES, header="x y Q\n"), {"column": "H"}, "q.csv:1", "no 'H' column"),
        (rows(EXTRA, header="x y T Q\n"), {}, "q.csv:1", "both 'T' and 'Q'"),
        (rows(SAMPLES, header="x y z\n"), {}, "q.csv:1", "no 'power_density' column"),
        (rows(SAMPLES, header="x y Q [W/cm^3]\n"), {}, "q.csv:1", "must be in W/m^3"),
        (rows(SAMPLES, ",", "x,y,Q W/cm^3\n"), {}, "q.csv:1", "must be in W/m^3"),
        (rows(SAMPLES, ",", "x,y,heat_kW_per_m3\n"), {}, "q.csv:1", "must be in W/m^3"),
        (rows(SAMPLES, header="# a (m) b (m) Q (W/cm^3)\n"), {}, "q.csv:1", "must be in W/m^3"),
        (rows(SAMPLES, header="x (px) y (px) Q\n"), {"scale": 1}, "q.csv:1", "not '(px)'"),
        (rows(SAMPLES, header="% Length unit: in\n"), {}, "q.csv:1", "not 'in'"),
        (rows(SAMPLES, header="x y (um) Q\n"), {}, "q.csv:1", "y is in um, but x has no unit"),
        (rows(SAMPLES, header="% Length unit: m\nx (nm) y Q\n"), {}, "q.csv:1", "but in nm on line 2"),
        (rows(EXTRA, header="# id x y Q\n"), {}, "q.csv:1", "may be a header"),
        ("0\t1,500\n1\t2,500\n", {}, "q.csv:1", "'1,500' is ambiguous"),
        (rows(SAMPLES, header="east north heat\n"), {}, "q.csv:1", "names no known columns"),
        ("0 0 0 1 2\n", {}, "q.csv:1", "need a header"),
        (rows(SAMPLES) + "0.5 0.5\n", {}, "q.csv:6", "ends before its power_density"),
        (rows(SAMPLES) + "0.5 0.5 0.5 1\n", {}, "q.csv:6", "the first has 3"),
        (rows(SAMPLES) + "0.5 NaN 1\n", {}, "q.csv:6", "y must be a number"),
        (rows(SAMPLES) + "0.5 1e200 1\n", {}, "q.csv:6", "too large"),
        ("0 NaN\n1 NaN\n", {}, "q.csv", "every value is NaN"),
        (COMSOL, {}, "q.csv", "no rows"),
    ],
)
def test_bad_points(starbte, text, options, place, cause):
    message = starbte.reject(heated(starbte, text, **options))
    assert f"{place}:" in message
    assert cause in message
