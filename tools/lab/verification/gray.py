"""Gray solids, from the diffusive to the ballistic regime. The size, velocity and heat capacity are 1."""

import numpy as np

from cases import SPECULAR, box, grating, gray, heated_slab, slab
from devices import stack
from harness import TIGHT, Result, Starbte
from lab.verification.report import Check, Errors, Series
from reference import exact

KNUDSEN = [0.01, 0.1, 1, 10]
HEADINGS = ["Gray solid", *(f"Kn {knudsen:g}" for knudsen in KNUDSEN), "Limit"]
PROBED, DRAWN = np.linspace(0, 1, 11), (1 - np.cos(np.linspace(0, np.pi, 201))) / 2


def probes(places: np.ndarray) -> dict[str, dict[str, list[float]]]:
    return {"probes": {f"{index:03}": [place] for index, place in enumerate(places.tolist())}}


def probed(result: Result) -> np.ndarray:
    return np.array(list(result.probes.values()))


def exact_slab(knudsen: float) -> tuple[exact.Slab, np.ndarray]:
    """The solution, and its share of a uniform source."""
    lengths, weights, source = exact.slab_kernel(exact.Problem.gray(knudsen), fine=True)
    return exact.Slab(lengths, weights), source


def exact_flux(knudsen: float) -> float:
    return float(exact.slab_flux(exact.Problem.gray(knudsen), fine=True))


def driven_slab(starbte: Starbte) -> Check:
    flux, temperature = Errors("Slab: heat flux", 1e-5), Errors("Slab: temperature", 5e-4)
    series = []
    for knudsen in KNUDSEN:
        result = starbte.solve(slab(box(400), gray(knudsen), angles={"polar": 32}) | probes(PROBED))
        solution, _ = exact_slab(knudsen)
        flux.add(result.heat_flow("xmax") / exact_flux(knudsen) - 1, result["sweeps"])
        temperature.add(probed(result) - solution.driven(PROBED)[1])
        series.append(Series(f"Kn {knudsen:g}", (DRAWN, solution.driven(DRAWN)[1]), (PROBED, probed(result))))
    return Check([flux, temperature], series, {"title": "Slab", "xlabel": "x / L", "ylabel": "Temperature"})


def slab_with_source(starbte: Starbte) -> Check:
    temperature = Errors("Heated slab: temperature", 1e-3)
    series = []
    for knudsen in KNUDSEN:
        case = heated_slab(box(400), gray(knudsen), knudsen / 3, angles={"polar": 32})
        result = starbte.solve(case | probes(PROBED))
        solution, source = exact_slab(knudsen)
        curve = solution.heated(source, DRAWN)
        peak = curve.max()
        temperature.add((probed(result) - solution.heated(source, PROBED)) / peak, result["sweeps"])
        series.append(Series(f"Kn {knudsen:g}", (DRAWN, curve / peak), (PROBED, probed(result) / peak)))
    look = {"title": "Heated slab", "xlabel": "x / L", "ylabel": "Temperature / exact peak"}
    return Check([temperature], series, look)


def two_layers(starbte: Starbte) -> Check:
    """The interface emits one value into both layers, so they are two slabs in series."""
    flux, jump = Errors("Two layers: heat flux", 2e-3), Errors("Two layers: temperature jump", 2e-3)
    places = np.linspace(0.05, 1.95, 20)
    capacity, path = 0.5, 0.25  # of the second layer, against the first's
    series = []
    for knudsen in KNUDSEN:
        second = {"gray": gray(path * knudsen)["gray"] | {"heat_capacity": capacity}}
        case = stack(starbte, "segment", 400, (gray(knudsen), second), 2, grade=True)
        result = starbte.solve(case | {"angles": {"polar": 16}} | probes(places), *TIGHT)
        conductances = exact_flux(knudsen), capacity * exact_flux(path * knudsen)
        emitted = conductances[0] / sum(conductances)
        before = emitted + (1 - emitted) * exact_slab(knudsen)[0].driven(DRAWN)[1]
        behind = emitted * exact_slab(path * knudsen)[0].driven(DRAWN)[1]
        flux.add(result.heat_flow("xmax") / (conductances[1] * emitted) - 1, result["sweeps"])
        jump.add(result["interfaces"][0]["temperature_jump"] / (before[-1] - behind[0]) - 1)
        curve = np.r_[DRAWN, 1 + DRAWN], np.r_[before, behind]
        series.append(Series(f"Kn {knudsen:g}", curve, (places, probed(result))))
    return Check([flux, jump], series, {"title": "Two layers", "xlabel": "x / L", "ylabel": "Temperature"})


def thermal_grating(starbte: Starbte) -> Check:
    """Half a period between mirrors is the same grating, and cheaper."""
    amplitude = Errors("Grating: amplitude", 1e-3)
    half = {"mesh": box(50, size=0.5), "boundaries": {}, "default_boundary": SPECULAR}
    series = []
    for knudsen in KNUDSEN:
        scale = 3 / (knudsen * (2 * np.pi) ** 2) + 1 / (2 * np.pi)  # the times of diffusion and of flight
        result = starbte.solve(grating(gray(knudsen), 1, 4 * scale, n_steps=100) | half)
        times, crest = result.curves["time"][1:], result.curves["crest"][1:]
        problem = exact.Problem.gray(knudsen)
        curve = np.array([exact.grating_amplitudes(problem, time, fine=True)[0] for time in times])
        amplitude.add(crest - curve, result["time"]["sweeps_per_step"])
        points = times[4::5] / scale, crest[4::5]
        series.append(Series(f"Kn {knudsen:g}", (np.r_[0, times / scale], np.r_[1, curve]), points))
    look = {"title": "Thermal grating", "xlabel": "Time / time scale", "ylabel": "Amplitude"}
    return Check([amplitude], series, look)


CHECKS = [driven_slab, slab_with_source, two_layers, thermal_grating]
