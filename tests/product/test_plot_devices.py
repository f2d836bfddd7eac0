"""Pictures of devices: the zoom, logarithmic distance, materials, and the scales of colour."""

import shutil
import subprocess

import numpy as np
import pytest

pytest.importorskip("matplotlib", minversion="3.6")

import plotting
from plotting import picture, pixels

from cases import box, gray, isothermal, mesh_file, slab
from devices import composite, stack, with_regions
from harness import ROOT, Starbte
from meshing import jittered_mesh
from starbte import read
from starbte.pictures.scales import colour_scales

pytestmark = pytest.mark.slow
plot, styled = plotting.plot, plotting.styled  # fixtures

METRES = {"(nm)": 1e-9, "(µm)": 1e-6}


@pytest.fixture(scope="module")
def hemt(tmp_path_factory):
    """Half of a spot of 100 x 10 nm at the origin, in 1.5 um of GaN on 100 um of SiC."""
    starbte = Starbte(tmp_path_factory.mktemp("hemt"))
    example = shutil.copytree(ROOT / "examples/hemt", starbte.folder / "hemt")
    subprocess.run(["gmsh", "-2", "-v", "1", example / "hemt.geo"], check=True)
    return starbte.solve(example / "hemt.yaml", "--fourier", "--set", "angles.polar=2").folder


def panels(figure):
    return [axes for axes in figure.axes if axes.images]


def window(axes):
    """X0, X1, Y0 and Y1 in metres."""
    x_unit, y_unit = (METRES[label[2:]] for label in (axes.get_xlabel(), axes.get_ylabel()))
    return np.r_[np.multiply(axes.get_xlim(), x_unit), np.multiply(axes.get_ylim(), y_unit)]


def test_the_map_closes_in_on_a_small_spot(hemt):
    whole, middle, close, *_, fourier = panels(picture(hemt, "temperature"))
    assert window(whole) == pytest.approx([0, 25e-6, -101.5e-6, 0.3e-6])
    left, right, bottom, top = window(close)
    assert [left, top] == pytest.approx([0, 0], abs=1e-15), "the mirror and the free surface"
    assert 100e-9 < right < 500e-9
    assert -bottom == pytest.approx(right)
    assert window(middle)[2] < -1.5e-6

    for axes, folder in ((close, hemt), (fourier, hemt / "fourier")):
        temperature = pixels(axes)[2]
        assert np.nanmax(temperature) == pytest.approx(read(folder).summary["temperature"]["max"], abs=2)
    for axes in (whole, close, fourier):
        shares = axes.images[0].norm(pixels(axes)[2])
        assert np.nanmax(shares) - np.nanmin(shares) > 0.8, "no panel is one flat colour"


def test_a_chosen_window_and_none(hemt):
    _, chosen, *_ = panels(picture(hemt, "temperature", zoom="-1,4e-6,-1e-6,-5e-6"))
    assert window(chosen) == pytest.approx([0, 4e-6, -5e-6, -1e-6])
    assert len(panels(picture(hemt, "temperature", zoom="none"))) == 2
    assert {axes.get_xscale() for axes in picture(hemt, "profiles", zoom="none").axes} == {"linear"}


def test_a_window_holds_the_fields_own_values(starbte):
    """It lies within one cell of a linear field."""
    case = slab(box(2, 2, size=1e-6), {"conductivity": 1}, hot=301, cold=300)
    folder = starbte.solve(case).folder
    assert len(panels(picture(folder, "temperature"))) == 1
    _, close = panels(picture(folder, "temperature", zoom="1e-7,2e-7,1e-7,2e-7"))
    x, _, temperature = pixels(close)
    np.testing.assert_allclose(temperature, 301 - x / 1000, rtol=0, atol=1e-6)
    assert close.images[0].get_clim() == pytest.approx((300.8, 300.9))
    assert close.get_title("left").startswith("Fourier"), "no material has phonons"


def test_a_hot_layer_is_enlarged_only_across(starbte):
    """All of the drop is in an oxide of a hundredth of the length."""
    materials = [{"conductivity": 1e-4}, {"conductivity": 100}]
    walls = {"xmin": isothermal(301), "xmax": isothermal(300)}
    case = composite(
        starbte, "quadrilateral", 100, materials, 1e-6, lambda at: "ab"[int(at[0] > 0.01)], walls
    )
    *_, close = panels(picture(starbte.solve(case).folder, "temperature"))
    left, right, bottom, top = window(close)
    assert [left, bottom, top] == pytest.approx([0, 0, 1e-6])
    assert 5e-9 < right < 20e-9


def test_materials_are_named_where_they_lie(hemt):
    whole, middle, *_ = panels(picture(hemt, "temperature"))
    assert [text.get_text() for text in whole.texts] == ["sic"]
    bottom, top = middle.get_ylim()
    heights = {text.get_text(): bottom + (top - bottom) * text.get_position()[1] for text in middle.texts}
    assert heights["sic"] < -1.5 < heights["gan"] < 0 < heights["gold"]
    outlines = np.array(middle.collections[2].get_segments())
    assert set(outlines[..., 1].round(6).ravel()) == {-1.5, 0}

    alone, _ = panels(picture(hemt, "temperature", zoom="none"))
    assert {text.get_text() for text in alone.texts} == {"sic", "gan", "gold"}


@pytest.mark.parametrize("shape", ["segment", "triangle"])
def test_the_names_of_materials_are_plain_text(starbte, plot, shape):
    case = stack(starbte, shape, 4, [gray(1), gray(0.1)], 1) | {"angles": {"polar": 1}}
    case["materials"][r"$\no$"] = case["materials"].pop("a")
    folder = starbte.solve(case).folder
    plot(folder, "--format=svg")
    assert r"<!-- $\no$ -->" in (folder / "pictures/temperature.svg").read_text()


def test_profiles_of_a_small_spot_are_logarithmic_and_keep_the_jump(hemt):
    across, down, flux, flux_down = picture(hemt, "profiles").axes
    assert (across.get_xscale(), down.get_xscale(), flux.get_yscale()) == ("symlog", "symlog", "log")
    assert [text.get_text() for text in down.texts] == ["sic", "gan"]
    y, temperature = down.lines[0].get_data()
    assert y[temperature.argmax()] == 0
    jumps = np.diff(temperature)[1::2]
    assert y[1::2][jumps.argmax()] == pytest.approx(-1.5e-6, abs=1e-8)
    flux_there = 1e9 * np.interp(-1.5e-6, *flux_down.lines[0].get_data())
    assert jumps.max() == pytest.approx(15e-9 * flux_there, rel=0.2)


def layers(starbte, conductivities, pattern):
    """A square of 1 um and 50 x 50 cells, with a kelvin across it along x."""
    grid = jittered_mesh("quadrilateral", 50, warp=lambda at: np.round(50 * at) / 50)
    mesh = with_regions(grid, 2, list(conductivities), pattern)
    case = {
        "mesh": mesh_file(starbte.write("layers.msh", mesh), 1e-6),
        "materials": {name: {"conductivity": k, "regions": name} for name, k in conductivities.items()},
        "boundaries": {"xmin": isothermal(301), "xmax": isothermal(300)},
        "default_boundary": {"type": "diffuse"},
    }
    return starbte.solve(case).folder


def test_the_names_of_thin_layers_stay_apart_and_point_at_them(starbte):
    conductivities = dict.fromkeys("abcde", 1)
    folder = layers(starbte, conductivities, lambda at: "abcde"[int(np.clip(50 * at[0] - 22, 0, 4))])
    figure = picture(folder, "temperature")
    figure.draw_without_rendering()
    (axes,) = panels(figure)
    boxes = [text.get_bbox_patch().get_window_extent() for text in axes.texts]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 5
    pointers = [text for text in axes.texts if hasattr(text, "xy")]
    assert {text.get_text(): int(50 * text.xy[0]) for text in pointers} == {"b": 23, "c": 24, "d": 25}
    assert all(max(text.arrow_patch.get_edgecolor()[:3]) < 0.2 for text in pointers), "flux lines are white"


def test_a_hot_fringe_does_not_leave_a_panel_flat(starbte):
    """Nearly all of the drop is in the first fiftieth, of which the window holds only a part."""
    folder = layers(starbte, {"a": 1, "b": 1000}, lambda at: "ab"[int(at[0] > 0.02)])
    whole, _ = panels(picture(folder, "temperature", zoom="0,1e-7,0,1e-7"))
    shares = whole.images[0].norm(pixels(whole)[2])
    assert np.ptp(np.quantile(shares, [0.1, 0.9])) > 0.7
    assert whole.images[0].get_clim()[1] < 300.1


def test_a_third_of_a_scale_is_too_little_to_share_it():
    wide, narrow = colour_scales([np.array([345, 374.2]), np.array([343.9, 355])])
    assert narrow.norm.vmax < 356 < wide.norm.vmax
