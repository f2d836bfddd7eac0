"""Models from files, dicts, meshes and arrays, against the command and against exact solutions."""

import io
import shutil

import meshio
import numpy as np
import pytest

from cases import (
    BANDS,
    box,
    exact_slab_conductivity,
    gray,
    heated_slab,
    isothermal,
    mesh_file,
    slab,
    switched_on,
    thin_case,
    warm_table,
)
from harness import ROOT
from meshing import jittered_mesh
from scripting import CORE, TIGHT, bar, without_times
from starbte import BadInput, Model, read

pytestmark = pytest.mark.filterwarnings("ignore::starbte.Notice")  # of these toys' units and meshes

COLUMNS = dict(zip(["velocity", "relaxation_time", "heat_capacity"], BANDS.T, strict=True))


@pytest.mark.parametrize("as_dict", [False, True])
@pytest.mark.parametrize("is_transient", [False, True])
def test_the_summary_is_the_commands(starbte, monkeypatch, as_dict, is_transient):
    monkeypatch.chdir(starbte.folder)
    case = thin_case(starbte, "triangle")
    case = switched_on(case, 1e-11) if is_transient else case
    expected = starbte.solve(case)
    case = expected["case"] if as_dict else "case.yaml"  # whose keys are sorted
    assert without_times(Model(case).solve(**CORE).summary) == without_times(expected.summary)


@pytest.mark.parametrize(
    "table",
    [BANDS, BANDS.tolist(), np.asfortranarray(BANDS), COLUMNS, np.rec.fromarrays(BANDS.T, names=[*COLUMNS])],
    ids=["array", "lists", "strided", "dict", "records"],
)
def test_bands_from_arrays(table):
    case = slab(box(100, size=1e-6), {"table": table}, angles={"polar": 16})
    conductivity = Model(case).solve(**CORE).summary["conductivity"]["effective"]
    assert conductivity == pytest.approx(exact_slab_conductivity(BANDS, 1e-6), rel=2e-3)


def test_arrays_have_all_columns_of_a_file(starbte):
    case = slab(box(20, size=1e-6), {"table": starbte.write("warm.csv", warm_table())}, hot=600, cold=300)
    expected = starbte.solve(case)
    model = Model(case | {"materials": {"solid": gray(1e-7)}})
    model.set(
        "materials.solid", {"table": np.genfromtxt(io.StringIO(warm_table()), delimiter=",", names=True)}
    )
    result = model.solve(**CORE)
    assert result.summary["materials"]["solid"]["follows_temperature"]
    np.testing.assert_array_equal(result.temperature, expected.temperature)


def shuffled_squares(n=8):
    """A row of them, from x = 0 to 1 in no order, whose left half is `soft`."""
    order = np.random.default_rng(1).permutation(n)
    points = np.array([[i / n, y] for i in range(n + 1) for y in (0, 1)])
    sets = {"soft": [np.flatnonzero(order < n / 2)], "hard": [np.flatnonzero(order >= n / 2)]}
    ends = {"left": np.array([0, 1]), "right": np.array([2 * n, 2 * n + 1])}
    quads = 2 * order[:, None] + [0, 2, 3, 1]
    return meshio.Mesh(points, [("quad", quads)], cell_sets=sets, point_sets=ends), (order + 0.5) / n


LAYERS = {
    "mesh": {"scale": 1},
    "materials": {"a": {"conductivity": 1, "regions": "soft"}, "b": {"conductivity": 3, "regions": "hard"}},
    "boundaries": {"left": isothermal(2), "right": isothermal(0)},
    "default_boundary": {"type": "diffuse"},
}


@pytest.mark.parametrize("source", ["dict", "case file", "mesh file", "path"])
def test_a_mesh_keeps_its_sets_and_its_order(starbte, source):
    mesh, x = shuffled_squares()
    case = starbte.folder / starbte.save(LAYERS | {"mesh": {"file": "row.inp", "scale": 1}})
    if source in ("mesh file", "path"):
        mesh.points = np.c_[mesh.points, np.zeros(len(mesh.points))]
        mesh.write(starbte.folder / "row.inp")
        boxed = LAYERS | {"mesh": box(3) | {"scale": 1}}
        model = Model(boxed, mesh=starbte.folder / "row.inp") if source == "path" else Model(case)
    else:
        model = Model(LAYERS if source == "dict" else case, mesh=mesh)
    np.testing.assert_allclose(model.centres[:, 0], x)
    result = model.solve(**CORE)
    np.testing.assert_allclose(result.temperature, np.where(x < 0.5, 2 - 3 * x, 1 - x), atol=1e-7)
    assert result.summary["regions"].keys() == {"soft", "hard"}


def test_sets_keep_their_numbers():
    mesh, x = shuffled_squares()
    mesh.cell_sets, mesh.cell_data = {}, {"gmsh:physical": [np.where(x < 0.5, 2, 1)]}
    mesh.field_data = {"soft": np.array([2, 2]), "hard": np.array([1, 2])}
    model = Model(LAYERS, mesh=mesh, settings={"materials.a.regions": 2, "materials.b.regions": 1})
    assert model.solve(**CORE).summary["temperature"]["mean"] == pytest.approx(0.75)


def test_power_densities_add_to_the_sources():
    """The exact heat that leaves a bar at x = 1 is the integral of x q."""
    mesh, x = shuffled_squares()
    walls = {"left": isothermal(0), "right": isothermal(0)}
    settings = {"materials.b.conductivity": 1, "boundaries": walls, "sources": [{"power_density": 2}]}
    model = Model(LAYERS, mesh=mesh, settings=settings)
    densities = np.random.default_rng(2).integers(0, 9, len(x))
    model.set_power_density(densities)
    watts = (densities + 2) * model.volumes
    densities[:] = 0
    for change in {}, {"sources.0.power_density": 2.0}, {"angles": {"polar": 2}}:
        model.update(change)
        summary = model.solve(**CORE).summary
        assert summary["boundaries"]["right"]["heat_flow"] == pytest.approx(watts @ x, rel=1e-6)
        assert summary["regions"]["soft"]["power"] == pytest.approx(watts[x < 0.5].sum())
        assert summary["thermal_resistance"] == pytest.approx(summary["temperature"]["max"] / watts.sum())
        assert summary["arrays"] == ["power_density"]
    model.set_power_density(None)
    assert model.solve(**CORE).summary["source_power"] == pytest.approx(2)


@pytest.mark.parametrize("time", [{}, {"time": {"end": 1, "step": 0.25}}], ids=["steady", "transient"])
def test_power_densities_heat_phonons_as_a_source_does(time):
    case = heated_slab(box(10), gray(0.5), 3, **time)
    expected = Model(case, settings=TIGHT).solve(**CORE)
    model = Model(case | {"sources": None}, settings=TIGHT)
    model.solve(**CORE)  # whose kernels have no source
    model.set_power_density([3] * 10)
    np.testing.assert_allclose(model.solve(**CORE).temperature, expected.temperature, rtol=1e-8)


@pytest.mark.parametrize("own", [5, {"result": "missing"}, None])
def test_a_start_is_the_initial_field(own):
    """A cosine in an insulated bar decays as exp(-pi^2 t)."""
    time = {"end": 0.1, "step": 0.002, "initial_temperature": 5}
    model = Model(bar(100, time=time, boundaries=None, default_boundary={"type": "diffuse"}))
    wave = np.cos(np.pi * model.centres[:, 0])
    model.set_start(300 + wave)
    model.set("time.initial_temperature", own)
    np.testing.assert_allclose(
        model.solve(**CORE).temperature, 300 + np.exp(-0.1 * np.pi**2) * wave, atol=2e-4
    )


@pytest.mark.parametrize("is_floating", [False, True])
def test_a_guess_changes_only_the_way_to_a_steady_answer(is_floating):
    case = slab(box(30), gray(0.3), angles={"polar": 4}, solver={"order": 1, "iteration": "source"})
    if is_floating:
        case["boundaries"] = {"xmin": {"type": "periodic", "partner": "xmax", "temperature_jump": 1}}
        case["solver"] = None
    model = Model(case)
    cold = model.solve(**CORE)
    model.set_start(cold.temperature)
    warm = model.solve(**CORE)
    np.testing.assert_allclose(warm.temperature, cold.temperature, atol=1e-6)
    assert is_floating or warm.summary["sweeps"] < cold.summary["sweeps"] / 4


def test_new_loads_keep_the_set_up():
    model = Model(heated_slab(box(10, 10), gray(1), angles={"polar": 2}))
    first = model.solve(**CORE)
    model.set("sources.0.power_density", np.float32(2))
    model.set_power_density(np.ones(100))
    again = model.solve(**CORE)
    np.testing.assert_allclose(again.temperature, 3 * first.temperature, rtol=1e-6)
    phases = again.summary["seconds"]["phases"]
    assert [phases[name] for name in ("mesh", "geometry")] == [0, 0]


def test_files_stay_where_they_were_when_the_working_folder_changes(starbte, monkeypatch):
    case = thin_case(starbte, "triangle")
    monkeypatch.chdir(starbte.folder)
    models = Model(case), Model(starbte.save(case))
    monkeypatch.chdir(ROOT)
    for model in models:
        model.set("mesh.refine", 1)
        assert len(model.volumes) == 200


def test_files_that_are_written_again_are_read_again(starbte):
    table, mesh = starbte.folder / "bands.txt", starbte.folder / "mesh.msh"
    mesh.write_text(jittered_mesh("segment", 4))
    table.write_text("1 1 3")
    model = Model(slab(mesh_file(mesh), {"table": table}, solver={"equation": "fourier"}))
    for time in range(2, 9):
        table.write_text(f"1 {time} 3")
        model.set("boundaries.xmin.temperature", 1)
        assert model.solve(**CORE).summary["conductivity"]["effective"] == pytest.approx(time)
    model.set_power_density(np.ones(4))
    mesh.write_text(jittered_mesh("segment", 4, mirrored=True))
    with pytest.raises(BadInput, match="belongs to this mesh"):
        model.set("solver.max_sweeps", 99)
    mesh.write_text(jittered_mesh("segment", 5))
    model.set_power_density(None)
    assert len(model.volumes) == 5


def test_several_models_are_alive_at_once():
    models = {hot: Model(bar(hot=hot)) for hot in (1, 2, 3)}
    for hot in 1, 2, 1, 3, 2:
        result = models[hot].solve(cpus=1 + hot % 2, gpus=0)
        assert result.summary["boundaries"]["xmax"]["heat_flow"] == pytest.approx(hot)
        assert result.summary["run"]["cpu_workers"] == 1 + hot % 2


def test_each_solve_has_its_own_options():
    model = Model(slab(box(4, 4), {"table": BANDS}, angles={"polar": 2, "azimuthal": 2}))
    usual = without_times(model.solve(**CORE).summary)["run"]
    run = model.solve(**CORE, scheduler="eager", tile=(1, 2), parts=2).summary["run"]
    assert (run["scheduler"], run["tile"]["bands"], run["parts"]) == ("eager", 1, 2)
    assert model.solve(**CORE, tile=(2, 2), scheduler="eager").summary["run"]["tile"]["bands"] == 2
    assert without_times(model.solve(**CORE).summary)["run"] == usual


def test_a_folder_gets_frames_and_resumes(starbte):
    case, folder = (
        switched_on(slab(box(8), gray(1), angles={"polar": 4}), 3, 6, start=0),
        starbte.folder / "out",
    )
    whole = Model(case).solve(**CORE)
    model = Model(case, settings={"output.interval": 0.5, "time.end": 1.5})
    assert list(model.solve(**CORE, folder=folder).frames) == [0, 0.5, 1, 1.5]
    model.set("time.end", 3)
    times = []
    model.solve(**CORE, folder=folder, resume=True, progress=lambda now: times.append(now.time))
    assert times == [2, 2.5, 3]
    np.testing.assert_allclose(read(folder).temperature, whole.temperature, atol=1e-7)

    model.set_power_density(np.ones(8))
    with pytest.raises(BadInput, match="sources"):
        model.solve(**CORE, folder=folder, resume=True)
    shutil.rmtree(folder)
    model.solve(**CORE)
    assert not folder.exists()
