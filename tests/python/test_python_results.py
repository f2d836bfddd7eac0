"""What a solve returns, beside what the command writes."""

import copy
import gc
import pickle

import meshio
import numpy as np
import pytest
from matplotlib import pyplot

from cases import box, gray, mesh_file, slab, switched_on, thin_case
from harness import contents
from meshing import DIMENSIONS, SOLIDS, jittered_mesh
from scripting import CORE, bar
from starbte import BadInput, Model, read

pytestmark = pytest.mark.filterwarnings("ignore::starbte.Notice")  # of these toys' units and meshes

pyplot.switch_backend("agg")


def assert_same(found, expected):
    for name in "temperature", "heat_flux", "centres", "volumes":
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), rtol=1e-12)
    np.testing.assert_equal(vars(found.fields), vars(expected.fields))
    assert found.histories.keys() == expected.histories.keys()
    for name, values in expected.histories.items():
        np.testing.assert_allclose(found.histories[name], values, rtol=1e-14)
    assert found.convergence.keys() == expected.convergence.keys()
    assert found.residuals == expected.residuals


@pytest.mark.parametrize("is_transient", [False, True])
def test_a_result_outlives_its_model(starbte, is_transient):
    case = thin_case(starbte, "triangle")
    if is_transient:
        case = switched_on(case, 1e-11)
        case["probes"]["=1+1"] = [0, 0]
    expected = starbte.solve(case)
    model = Model(starbte.folder / "case.yaml")
    result = model.solve(**CORE)
    model.set("mesh.refine", 1)
    model.solve(**CORE)
    model.close()

    result.write(starbte.folder / "out")
    written, wanted = contents(starbte.folder / "out"), contents(expected.folder)
    assert written["fields.vtu"] == wanted["fields.vtu"]
    assert written.get("probes.csv") == wanted.get("probes.csv")
    for each in result, read(starbte.folder / "out"), pickle.loads(pickle.dumps(result)), copy.copy(result):
        assert_same(each, expected)
    assert "=1+1" in result.histories if is_transient else result.histories == {}


def test_two_runs_of_one_folder_are_never_mixed(tmp_path):
    model = Model(bar(4, time={"end": 1, "step": 0.5}))
    with pytest.raises(BadInput, match="only a solve with a folder"):
        _ = model.solve(**CORE).frames
    solved, opened = model.solve(**CORE, folder=tmp_path), read(tmp_path)
    model.solve(**CORE, folder=tmp_path)
    for use in lambda: opened.temperature, lambda: opened.histories, lambda: solved.frames:
        with pytest.raises(BadInput, match="now holds another run"):
            use()


def test_arrays_outlive_their_result():
    result = Model(bar(4)).solve(**CORE)
    temperature, flux = result.temperature, result.heat_flux
    del result
    gc.collect()
    temperature -= 0.5
    np.testing.assert_allclose(temperature, [0.375, 0.125, -0.125, -0.375], atol=1e-8)
    np.testing.assert_allclose(flux, [[1, 0, 0]] * 4, atol=1e-7)


@pytest.mark.parametrize("shape", [*DIMENSIONS, *SOLIDS])
def test_cells_of_every_shape(starbte, shape):
    mesh = starbte.folder / starbte.write("mesh.msh", jittered_mesh(shape, 3, mirrored=True))
    case = slab(mesh_file(mesh), {"conductivity": 1})
    result = Model(case).solve(**CORE)
    result.write(starbte.folder / "out")
    assert result.volumes.sum() == pytest.approx(1)
    assert_same(read(starbte.folder / "out"), result)

    exported, original = result.to_meshio(), meshio.read(mesh)
    cells = [block for block in original.cells if block.dim == max(each.dim for each in original.cells)]
    assert [block.type for block in exported.cells] == [block.type for block in cells]
    centres = np.concatenate([exported.points[block.data].mean(axis=1) for block in exported.cells])
    np.testing.assert_allclose(centres, np.concatenate([original.points[b.data].mean(axis=1) for b in cells]))
    np.testing.assert_allclose(np.concatenate(exported.cell_data["temperature"]), result.temperature)
    np.testing.assert_allclose(exported.point_data["temperature"], 1 - exported.points[:, 0], atol=1e-6)


@pytest.fixture
def square():
    yield Model(slab(box(6, 6), gray(1), angles={"polar": 2}))
    pyplot.close("all")


def test_pictures_are_figures_of_pyplot(square, tmp_path):
    result = square.solve(**CORE)
    figures = result.plot(lines=[((0, 0.5), (1, 0.5))], zoom=(0, 0.5, 0, 0.5))
    assert [figure.get_label() for figure in figures][:3] == ["temperature", "profiles", "convergence"]
    assert [pyplot.figure(number) for number in pyplot.get_fignums()] == figures
    drawn = max((line.get_ydata() for line in figures[1].axes[0].lines), key=len)
    assert np.nanmax(drawn) + np.nanmin(drawn) == pytest.approx(1, abs=1e-6)  # by the slab's symmetry
    figures[0].savefig(tmp_path / "map.png")
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")


def test_pictures_beside_fouriers_law(square):
    result = square.solve(**CORE)
    square.set("solver.equation", "fourier")
    fourier = square.solve(**CORE)
    labels = {line.get_label() for line in result.plot(fourier=fourier)[1].axes[0].lines}
    assert {"Boltzmann", "Fourier"} <= labels
    with pytest.raises(BadInput, match="fourier must be by Fourier's law"):
        fourier.plot(fourier=result)
    square.set_power_density(np.ones(36))
    with pytest.raises(BadInput, match="of one case"):
        result.plot(fourier=square.solve(**CORE))
    with pytest.raises(BadInput, match="outside the mesh"):
        result.plot(lines=[((0, 0), (9, 9))])


def test_they_describe_themselves(starbte):
    model = Model(starbte.folder / starbte.save(bar(4)))
    result = model.solve(**CORE)
    assert repr(result).startswith("<starbte.Solved: 4 cells from 0.125 to 0.875 K, converged after ")
    assert "effective: 1 W/m/K" in result.describe()
    assert model.describe() == starbte("check", "case.yaml").stdout
    assert repr(model) == f"<starbte.Model from {starbte.folder / 'case.yaml'}: 4 cells>"
