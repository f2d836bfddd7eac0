"""Whatever a script does wrong raises an exception, and leaves the model as it was."""

import copy
import pickle
import random
import warnings

import meshio
import numpy as np
import pytest

from cases import BANDS, box, gray, slab
from scripting import CORE, bar
from starbte import BadInput, Error, Model, NotConverged, Notice, OutOfRange

N = 6
BAD_ARRAYS = {
    "short": (np.ones(N - 1), r"shape \(6,\), not \(5,\)"),
    "long": (np.ones(N + 1), "shape"),
    "column": (np.ones((N, 1)), "shape"),
    "empty": ([], "shape"),
    "number": (1.0, "shape"),
    "ragged": ([[1], [1, 2]], "array|real numbers"),
    "text": (["1"] * N, "real numbers"),
    "bytes": (bytes(8 * N), "real numbers"),
    "complex": (np.ones(N, complex), "real numbers, not complex128"),
    "flags": (np.ones(N, bool), "real numbers"),
    "objects": ([None] * N, "real numbers"),
    "dict": (dict.fromkeys(range(N), 1), "real numbers"),
    "masked": (np.ma.masked_greater(np.arange(N), 2), "masked"),
    "nan": ([1, 1, np.nan, 1, 1, 1], "nan for cell 2"),
    "infinite": ([1, 1, 1, 1, 1, -np.inf], "-inf for cell 5"),
}


@pytest.fixture
def model():
    with Model(bar(N)) as model:
        yield model
        summary = model.solve(**CORE).summary
        assert summary["boundaries"]["xmax"]["heat_flow"] == pytest.approx(1)
        assert summary["arrays"] == []


@pytest.mark.filterwarnings("ignore:Creating an ndarray from ragged")
@pytest.mark.parametrize("call", ["set_power_density", "set_start"])
@pytest.mark.parametrize(("values", "message"), BAD_ARRAYS.values(), ids=BAD_ARRAYS)
def test_bad_arrays(model, call, values, message):
    with pytest.raises(BadInput, match=message):
        getattr(model, call)(values)


@pytest.mark.parametrize(
    "values",
    [
        np.arange(2 * N)[::2] / 2,
        np.arange(N)[::-1].copy()[::-1].astype(">f8"),
        np.arange(N, dtype=np.float32),
        np.frombuffer(b"\0" + np.arange(N, dtype=float).tobytes(), offset=1),
        range(N),
    ],
    ids=["strided", "swapped", "single", "unaligned", "range"],
)
def test_arrays_of_any_layout(values):
    model = Model(bar(N))
    model.set_power_density(values)
    assert model.solve(**CORE).summary["source_power"] == pytest.approx((N - 1) / 2)


def test_an_array_holds_the_mesh_to_its_cells(model):
    model.set_start(np.ones(N))
    with pytest.raises(BadInput, match="belongs to this mesh"):
        model.set("mesh.box.cells", [N + 1])
    model.set_start(None)
    model.set("mesh.box.cells", [N + 1])


def test_a_start_beyond_the_materials_data():
    model = Model(slab(box(N, size=1e-7), {"builtin": "silicon"}, 301, 300))
    with pytest.raises(BadInput, match="it starts at 25 K"):
        model.set_start(np.full(N, 25))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("solver.ordr", 1, "^setting 'solver.ordr': .*did you mean 'order'"),
        ("boundaries.xmin.temperature", np.nan, "must be finite"),
        ("boundaries.xmin.temperature", 1j, "cannot be 1j"),
        ("boundaries.xmin.temperature", "1\0", "holds a NUL"),
        ("boundaries.xmin.temperature", "\ud800", "surrogate"),
        ("boundaries.xmin.temperature", 10**400, "temperature"),
        ("boundaries\0.xmin", 1, "NUL"),
        ("a=b", 1, "no path of keys"),
        (7, 1, "no path of keys"),
        ("sources", [{"power_density": np.ones(N)}], "Model.set_power_density"),
        ("materials.solid", {"table": BANDS.T}, r"shape \(3, 4\)"),
        ("materials.solid", {"table": BANDS[0]}, r"shape \(3,\)"),
        ("materials.solid", {"table": np.empty((0, 3))}, "no bands"),
        ("materials.solid", {"table": BANDS * [1, np.nan, 1]}, "relaxation_time is nan"),
        (
            "materials.solid",
            {"table": -np.tile(BANDS, (9, 1))},
            "^setting 'materials.solid': velocity must be positive",
        ),
        ("materials.solid", {"table": {"velocity": [1, 2], "heat_capacity": [1]}}, "one length"),
        ("materials.solid", {"table": {"velocity": [1], "heat_capacity": [1]}}, "relaxation_time"),
    ],
)
def test_bad_settings(model, key, value, message):
    with pytest.raises(BadInput, match=message):
        model.update({"boundaries.xmin.temperature": 5, key: value})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cpus": -2}, "workers"),
        ({"cpus": 0}, "no workers"),
        ({"cpus": 10**6}, "at most"),
        ({"cpus": 2**40}, "cpus cannot be"),
        ({"cpus": 1.5}, "cpus cannot be 1.5"),
        ({"cpus": "all"}, "cpus cannot be 'all'"),
        ({"gpus": 99}, "99 GPU workers"),
        ({"scheduler": "none such"}, "unknown scheduling policy"),
        ({"scheduler": 3}, "scheduler cannot be 3"),
        ({"exchange": "post"}, "exchange"),
        ({"tile": (1, 0)}, "both positive"),
        ({"tile": "1x1"}, "tile"),
        ({"parts": -1}, "parts"),
        ({"resume": True}, "need a folder"),
        ({"folder": "/dev/null/out"}, "/dev/null/out"),
        ({"folder": "", "checkpoint": 1}, "folder"),
    ],
)
def test_bad_options(model, options, message):
    with pytest.raises(BadInput, match=message):
        model.solve(**CORE | options)


def test_a_message_names_the_files_line_or_the_dicts_key(starbte):
    case = bar() | {"sources": [{"power_density": 1}, {"power": 1, "region": "nowhere"}]}
    with pytest.raises(BadInput, match=r"^case\['sources'\]\[1\]\['region'\]: .*nowhere"):
        Model(case)
    path = starbte.folder / starbte.save(case)
    with pytest.raises(BadInput) as raised:
        Model(path)
    assert f"starbte: {raised.value}\n" == starbte("check", path, status=2).stderr


def test_what_is_no_case():
    endless = {}
    endless["mesh"] = endless
    for case, mesh in ("missing.yaml", None), ({}, None), (endless, None), (bar(), "a.msh"), (bar(), 7):
        with pytest.raises(BadInput):
            Model(case, mesh=mesh)
    with pytest.raises(BadInput, match="intracommunicator"):
        Model(bar(), comm=0)
    with pytest.raises(TypeError):
        Model(None)


@pytest.mark.parametrize(
    ("points", "cells", "message"),
    [
        ([[0.0], [np.nan]], [[0, 1]], "not finite"),
        ([[0.0], [1.0]], [[0, 2]], "names point 2"),
        ([[0.0], [1.0]], [[0, -1]], "names point -1"),
        ([[0.0], [1.0]], [[0.0, 1.0]], "integers"),
        ([[0.0], [1.0]], [[0, 0]], "<mesh>"),
    ],
)
def test_bad_meshes(points, cells, message):
    with pytest.raises(BadInput, match=message):
        Model(bar(), mesh=meshio.Mesh(points, [("line", cells)]))


@pytest.mark.parametrize(
    "use",
    [
        lambda model: model.solve(**CORE),
        lambda model: model.set("solver.order", 2),
        lambda model: model.set_power_density(np.ones(N)),
        lambda model: model.set_start(None),
        lambda model: model.centres,
        lambda model: model.volumes,
        lambda model: model.describe(),
    ],
)
def test_use_after_close(use):
    with Model(bar(N)) as model:
        model.solve(**CORE)
    with pytest.raises(BadInput, match="closed"):
        use(model)
    model.close()
    assert repr(model).endswith(": closed>")


def test_a_model_has_no_copies(model):
    for duplicate in copy.copy, copy.deepcopy, pickle.dumps:
        with pytest.raises(TypeError, match="cannot be copied"):
            duplicate(model)


def test_within_a_solve_a_model_can_be_closed_but_not_used():
    case = slab(box(N), gray(1))
    model, other = Model(case), Model(case)
    with pytest.raises(Error, match="within one of its own calls"):
        model.solve(**CORE, progress=lambda _: model.set("mesh.refine", 1))
    result = model.solve(**CORE, progress=lambda _: model.close() or other.close())
    assert result.summary["temperature"]["mean"] == pytest.approx(0.5)


def test_non_convergence_carries_its_result():
    with pytest.raises(NotConverged, match="not converged after 2 sweeps") as raised:
        Model(slab(box(N), gray(1), solver={"max_sweeps": 2})).solve(**CORE)
    for error in raised.value, pickle.loads(pickle.dumps(raised.value)):
        assert error.result.summary["sweeps"] == 2
        assert error.result.temperature.shape == (N,)
        assert "NOT CONVERGED" in repr(error.result)


def test_a_sweep_goes_on_after_a_power_that_leaves_the_data():
    model = Model(slab(box(N, size=1e-6), {"builtin": "silicon"}, 300, 300, sources=[{"power": 1e12}]))
    with pytest.raises(OutOfRange):
        model.solve(**CORE)
    model.set("sources.0.power", 1e9)
    assert model.solve(**CORE).summary["boundaries"]["xmin"]["heat_flow"] == pytest.approx(5e8)


def test_notices_are_warnings_at_the_callers_line(model):
    far = [{"power_density": "x > 5"}]
    with pytest.warns(Notice, match="is 0 wherever it acts") as caught:
        model.set("sources", far)
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(), pytest.raises(Notice):
        warnings.simplefilter("error")
        Model(bar(sources=far))


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []:
        yield node, key
        yield from places(node[key])


@pytest.mark.filterwarnings("ignore::starbte.Notice")
def test_mutated_cases_are_solved_or_refused():
    band = {"velocity": 1, "relaxation_time": 1, "heat_capacity": 1, "temperature": 200}
    seed = slab(box(3), {"table": [band, band | {"temperature": 400}]}, 310, 300, sources=[{"power": 1e-3}])
    seed |= {"angles": {"polar": 2}, "solver": {"max_sweeps": 30}}
    strays = [
        None,
        0,
        -1,
        2,
        1e300,
        1e-300,
        True,
        "",
        "x",
        "a: [",
        '"\\',
        "\n#",
        "\x85\U0001f600",
        [],
        {},
        [[]],
    ]
    strays += [band, BANDS, np.ones(3), np.array(2.0), object(), b"1", {1: 2, "1": 3}]
    generator, n_solved = random.Random(1), 0
    for _ in range(400):
        case = copy.deepcopy(seed)
        for _ in range(generator.randint(1, 2)):
            node, key = generator.choice(list(places(case)))
            node[key] = copy.deepcopy(generator.choice(strays))
        try:
            assert np.isfinite(Model(case).solve(**CORE).temperature).all()
            n_solved += 1
        except Error as error:
            assert "<case>" not in str(error)
    assert 0 < n_solved < 400
