"""The picture of a study."""

from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("matplotlib", minversion="3.6")

import plotting

import devices
from cases import box, gray
from starbte import BadInput
from starbte.pictures.study.labels import word_key
from starbte.pictures.study.panels import draw_study
from starbte.pictures.study.table import Setting, read_study

pytestmark = pytest.mark.slow
plot, styled = plotting.plot, plotting.styled  # fixtures

STUDY = """\
mesh.box.size,converged,sweeps,temperature.min,temperature.max,conductivity.effective,probes.a.b.temperature,\
boundaries.top.heat_flow,boundaries.side.heat_flow,boundaries.base.heat_flow,fourier.conductivity.effective
"[1e-6, 1e-6]",0,9,300,303,30,300.5,-1e3,1e-9,7,100
"[1e-6, 1e-8]",1,9,300,301,10,300.50000001,-1e5,-3e-8,7,100
"[1e-6, 1e-7]",1,9,300,302,,300.5,-1e4,0,7,100
"""


def test_a_study_shows_what_changes(tmp_path):
    (tmp_path / "study.csv").write_text(STUDY)
    conductivity, _, flow = panels = draw_study(read_study(tmp_path)).axes
    titles = [axes.get_title("left") for axes in panels]
    assert titles == ["Effective conductivity", "Peak temperature", "Heat in through top"]
    assert (flow.get_xscale(), flow.get_yscale(), conductivity.get_yscale()) == ("log", "log", "linear")
    boltzmann, fourier, unconverged = (curve.get_xydata() for curve in conductivity.lines)
    np.testing.assert_array_equal(boltzmann, [[1e-8, 10], [1e-7, np.nan], [1e-6, 30]])
    np.testing.assert_array_equal(fourier[:, 1], 100)
    np.testing.assert_array_equal(unconverged, [[1e-6, 30]])


def test_a_study_of_words(tmp_path, plot):
    (tmp_path / "study.csv").write_text(
        "table,converged,sweeps,temperature.max\n$a^$.csv,1,5,301\nb,1,5,301\n"
    )
    (axes,) = draw_study(read_study(tmp_path)).axes
    assert axes.lines[0].get_linestyle() == "None"
    assert plot(tmp_path).out == f"{tmp_path / 'study.png'}\n"
    assert "holds a study" in plot(tmp_path, "--slice=x=0", status=2).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        (STUDY.splitlines()[0], "it has no runs"),
        (STUDY[:-9], "row 4 has 8 fields, not 11"),
        (STUDY.replace("303", "hot"), "'hot'"),
        (STUDY.replace("converged", "done"), "it lacks 'converged'"),
    ],
    ids=["empty", "no runs", "cut short", "word", "heading"],
)
def test_a_damaged_study(tmp_path, text, cause):
    (tmp_path / "study.csv").write_text(text)
    with pytest.raises(BadInput, match=f"study.csv is damaged: .*{cause}"):
        read_study(tmp_path)


def titles(folder):
    return [axes.get_title("left") for axes in draw_study(read_study(folder)).axes]


def write_study(folder, key, columns):
    table = {key: [1, 2, 4], "converged": [1, 1, 1]} | columns
    rows = [table, *zip(*table.values(), strict=True)]
    (folder / "study.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def test_a_panel_that_repeats_another_is_left_out(tmp_path):
    columns = {
        "temperature.max": [310, 320, 325],
        "regions.hot.temperature.max": [310, 320, 325],
        "regions.near.temperature.max": [305, 310, 312.5],
        "regions.f.a.r.temperature.max": [301, 301.1, 303],
        "boundaries.in.heat_flow": [-3, -5, -6],
        "boundaries.out.heat_flow": [3, 5, 6],
        "interfaces.0.heat_flow": [3, 5, 6],
        "interfaces.0.resistance": [1, 2, 4],
        "interfaces.0.conductance": [1, 0.5, 0.25],
        "interfaces.1.temperature_jump": [1e-4, -3e-4, 2e-4],
        "some.later.figure": [1, 5, 2],
    }
    write_study(tmp_path, "interfaces.0.resistance", columns)
    assert titles(tmp_path) == ["Peak temperature", "Heat in through in", "Peak in f.a.r"]


def test_there_are_at_most_six_panels(tmp_path):
    probes = {f"probes.{number}.temperature": [300, 301, 302 + number] for number in range(9)}
    write_study(tmp_path, "time.end", probes | {"temperature.max": [310, 320, 325]})
    assert titles(tmp_path) == ["Peak temperature", *(f"Probe {number}" for number in range(5))]


def test_a_gradient_shows_no_flows_through_walls(starbte):
    case = devices.section(box(4, 3), gray(0.3), 0, gradient=[0, 0, -20])
    vary = "materials.solid.gray.relaxation_time=0.1,0.2,0.3"
    starbte("study", starbte.save(case), "--vary", vary, "-o", "study", "--cpus", 1, "--gpus", 0)
    assert titles(starbte.folder / "study") == ["Effective conductivity"]


def test_the_thermal_resistance_is_a_second_scale_of_the_peak(starbte):
    """At 1e8 W/m^2, a kelvin is 10 m^2 K/GW."""
    walls = {"xmin": {"type": "flux", "heat_flux": 1e8}, "xmax": {"type": "isothermal", "temperature": 300}}
    case = devices.stack(starbte, "segment", 4, [{"conductivity": 100}] * 2, 1e-6, walls)
    case["interfaces"] = [{"between": ["a", "b"], "resistance": 1e-9}]
    vary = "interfaces.0.resistance=1e-8,2e-8,4e-8"
    starbte("study", starbte.save(case), "--vary", vary, "-o", "study", "--cpus", 1, "--gpus", 0)
    figure = draw_study(read_study(starbte.folder / "study"))
    figure.draw_without_rendering()
    (peak,) = figure.axes
    (resistance,) = peak.child_axes
    assert peak.get_xlabel() == "Resistance between a and b\n(m²·K/GW)"
    assert peak.lines[0].get_xdata() == pytest.approx([10, 20, 40])
    assert resistance.get_ylabel() == "Thermal resistance (m²·K/GW)"
    assert resistance.get_ylim() == pytest.approx((np.array(peak.get_ylim()) - 300) * 10, rel=1e-6)


@pytest.mark.parametrize(
    ("key", "title"),
    [
        ("mesh.box.size.1", "Size of the box"),
        ("materials.SiC.4H.gray.relaxation_time", "Relaxation time of SiC.4H"),
        ("boundaries.sink.coefficient", "Heat transfer coefficient of sink"),
        ("sources.0.power", "Power in channel"),
        ("sources.1.power_density", "Power density of source 1"),
        ("time.step", "Time step"),
    ],
)
def test_keys_are_put_in_words(key, title):
    assert word_key(key, Setting(places=(("sources.0", "in channel"),))).title == title


def test_the_second_of_two_sinks_is_left_out(tmp_path):
    columns = {
        "temperature.max": [310, 320, 325],
        "boundaries.back.heat_share": [0.4, 0.3, 0.35],
        "boundaries.pads.heat_share": [0.6, 0.7, 0.65],
        "boundaries.back.heat_flow": [40, 30, 35],
        "boundaries.pads.heat_flow": [60, 70, 65],
    }
    write_study(tmp_path, "time.end", columns)
    assert titles(tmp_path) == ["Peak temperature", "Share of the heat out through back"]


def test_a_long_label_stays_within_the_picture(tmp_path):
    probes = {f"probes.{number}.temperature": [300, 301, 302 + number] for number in range(5)}
    write_study(tmp_path, "boundaries.b.coefficient", probes | {"temperature.max": [310, 320, 325]})
    setting = Setting(places=(("boundaries.b", "of w"),))
    figure = draw_study(replace(read_study(tmp_path), setting=setting))
    figure.draw_without_rendering()
    for axes in figure.axes:
        assert axes.xaxis.label.get_window_extent().width < axes.bbox.width


def test_a_key_is_not_the_result_of_the_same_path(tmp_path):
    """The case's interface 0 is between other materials than the results' interface 0."""
    key, points = "interfaces.0.conductance", tmp_path / "points.csv"
    columns = {"temperature.max": [310, 320, 325], f"result.{key}": [7] * 3, f"fourier.{key}": [8] * 3}
    write_study(tmp_path, key, columns)
    setting = Setting(places=(("interfaces.0", "between a and b"),), contacts=("c to d",))
    study = replace(read_study(tmp_path), setting=setting)

    points.write_text(f"{key},temperature.max\n3,315\n")
    assert [axes.get_title("left") for axes in draw_study(study, points).axes] == ["Peak temperature"]

    points.write_text(f"{key},result.{key}\n3,9\n")
    axes = draw_study(study, points).axes[0]
    assert axes.get_title("left") == "Conductance from c to d"
    assert axes.get_xlabel().startswith("Conductance between a and b")
    assert [line.get_ydata()[0] for line in axes.lines] == [7, 8, 9]
