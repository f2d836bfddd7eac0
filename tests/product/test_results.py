"""What a run writes: fields, probes, the history and the summary."""

import meshio
import numpy as np
import pytest
from scipy.integrate import quad

from cases import BANDS, DIFFUSE, box, exact, gray, isothermal, mesh_file, silicon, slab, table_text
from devices import film
from harness import TIGHT
from meshing import DIMENSIONS, jittered_mesh


@pytest.mark.parametrize("shape", DIMENSIONS)
def test_meshio_finds_the_cells_in_the_order_of_the_mesh_file(starbte, shape):
    name = starbte.write("mesh.msh", jittered_mesh(shape, 3))
    result = starbte.solve(slab(mesh_file(name, 2), gray(1), sides=DIFFUSE, angles={"polar": 1}))
    given, written = meshio.read(starbte.folder / name, "gmsh"), meshio.read(result.folder / "fields.vtu")

    def centres(mesh):
        return np.concatenate([mesh.points[block.data].mean(axis=1) for block in mesh.cells])

    np.testing.assert_allclose(centres(written), 2 * centres(given)[-result["size"]["cells"] :])
    assert set(written.cell_data) == set(result.cells) == {"temperature", "heat_flux", "region"}
    for array, blocks in written.cell_data.items():
        np.testing.assert_array_equal(np.concatenate(blocks), result.cells[array])
    np.testing.assert_array_equal(written.points, result.points)
    np.testing.assert_array_equal(written.point_data["temperature"], result.fields.point_data["temperature"])
    assert written.point_data["temperature"].shape == (len(given.points),)


@pytest.mark.parametrize("shape", DIMENSIONS)
def test_linear_field_in_cells_vertices_and_probes(starbte, shape):
    """In the Fourier limit the field is linear, which every shape of cell holds exactly."""
    dimension, knudsen = DIMENSIONS[shape], 1e-5
    gradient = np.array([1, -2, 0.5]) * (np.arange(3) < dimension)
    places = {"inside": [0.37, 0.61, 0.2], "wall": [1, 0.45, 0.8], "corner": [0, 0, 0]}
    result = starbte.solve(
        {
            "mesh": mesh_file(starbte.write("mesh.msh", jittered_mesh(shape, 3))),
            "materials": {"solid": gray(knudsen)},
            "default_boundary": isothermal("x - 2*y + z/2"),
            "angles": {"polar": 2, "azimuthal": 4},
            "probes": {name: place[:dimension] for name, place in places.items()},
        }
    )
    assert result.probes == pytest.approx(
        {name: gradient @ place for name, place in places.items()}, abs=2e-4
    )
    np.testing.assert_allclose(result.arrays("PointData")["temperature"], result.points @ gradient, atol=2e-4)
    assert abs(result.cells["heat_flux"] / (knudsen / 3) + gradient).max() < 2e-3


def test_heat_flux_is_uniform_in_a_slab(starbte, gmsh):
    flux = starbte.solve(slab(mesh_file(gmsh("square", h=0.1)), gray(1))).cells["heat_flux"]
    assert abs(flux / exact("slab", "gray;Kn=1", "k_eff") - [1, 0, 0]).max() < 0.003


def test_band_temperatures(starbte):
    bands = np.vstack([BANDS, [8000, 1e-3, 1]])  # the last one crosses the slab without scattering
    material = {"table": starbte.write("bands.txt", table_text(bands))}
    case = slab(box(50, size=1e-6), material, 301, 300, output={"band_temperatures": True})
    cells = starbte.solve(case, *TIGHT).cells
    by_band, weights = cells["band_temperature"], bands[:, 2] / bands[:, 1]
    np.testing.assert_allclose(by_band @ weights / weights.sum(), cells["temperature"], rtol=0, atol=1e-9)
    np.testing.assert_allclose(by_band[:, -1], 300.5, rtol=0, atol=1e-5)
    np.testing.assert_allclose(by_band + by_band[::-1], 601, rtol=0, atol=1e-8)
    assert all(np.diff(by_band[0]) < 0), "longer free paths feel the hot wall less"


def test_summary_and_history(starbte):
    result = starbte.solve(
        slab(box(6, 4, size=[2e-6, 1e-6]), silicon(3), 302, 300), "--set", "solver.restart=70"
    )
    assert (result["format"], result["converged"]) == (1, True)
    assert (
        result["size"].items() >= {"cells": 24, "bands": 3, "directions": 128, "swept_directions": 64}.items()
    )
    assert {name: side["area"] for name, side in result["boundaries"].items()} == pytest.approx(
        {"xmin": 1e-6, "xmax": 1e-6, "ymin": 2e-6, "ymax": 2e-6}
    )
    assert result["conductivity"]["effective"] == pytest.approx(result.heat_flow("xmax") * 2e-6 / (2 * 1e-6))
    field = result.cells["temperature"]
    assert result["temperature"] == pytest.approx(
        {"min": field.min(), "max": field.max(), "mean": 301}, abs=1e-6
    )
    assert result["seconds"].keys() >= {"setup", "solve", "sweeps", "total"}
    assert result["case"]["solver"]["restart"] == 70
    assert result["version"] in starbte("--version").stdout

    history = result.convergence
    assert list(history["sweep"]) == list(range(1, result["sweeps"] + 1))
    assert history["residual"][-1] == result["residual"] <= 1e-8


@pytest.mark.parametrize(("cells", "options"), [((1, 40), ()), ((27, 40), ("--tile", "3x16"))])
@pytest.mark.slow
def test_each_band_carries_its_exact_share_along_a_film(starbte, cells, options):
    """Along a film the bands are independent. The larger mesh is only sampled."""
    thickness, table = 1e-7, {"table": starbte.write("bands.txt", table_text())}
    case = film(table, thickness, cells=cells, angles={"polar": 4, "azimuthal": 32})
    bands = starbte.solve(case, "--set", "solver.tolerance=1e-5", *options)["bands"]["solid"]

    free_path = BANDS[:, 0] * BANDS[:, 1]
    bulk = BANDS[:, 2] * BANDS[:, 0] * free_path

    def fuchs_sondheimer(width):
        integral = quad(lambda t: (t**-3 - t**-5) * -np.expm1(-width * t), 1, np.inf)[0]
        return 1 - 1.5 / width * integral

    carried = bulk * [fuchs_sondheimer(thickness / path) for path in free_path]
    np.testing.assert_allclose(bands["mean_free_path"], free_path)
    np.testing.assert_allclose(bands["bulk_share"], bulk / bulk.sum())
    np.testing.assert_allclose(bands["heat_share"], carried / carried.sum(), atol=2e-3)


def test_the_phases_add_up_to_the_set_up(starbte):
    seconds = starbte.solve(slab(box(4, 4), gray(1), sides={"type": "diffuse"}))["seconds"]
    phases = seconds["phases"]
    assert min(phases.values()) > 0
    assert sum(phases.values()) - phases["writing"] == pytest.approx(seconds["setup"])
