"""The peak temperature of a GaN transistor against its power, on silicon, SiC and diamond.

    python hemt.py

It prints the peaks, and draws hemt.png. The device is half a finger of examples/hemt, without its contact and
with phonons in the substrate too. The mesh is made with NumPy, and one model serves for all the solves.
"""

import matplotlib.pyplot as plt
import meshio
import numpy as np

import starbte

PITCH = 50e-6  # m, from one finger to the next
SPOT_WIDTH, SPOT_DEPTH = 100e-9, 10e-9
BUFFER, SUBSTRATE = 1.5e-6, 100e-6  # their thicknesses

SUBSTRATES: dict[str, dict[str, object]] = {
    "Silicon": {"builtin": "silicon"},
    "SiC": {"builtin": "sic", "anisotropy": [1, 0.7, 1 / 0.7]},  # turns its poor c axis up, as in a wafer
    "Diamond": {"builtin": "diamond"},
}
POWERS = [1, 2, 3, 4, 5]  # W/mm, of a whole finger

CASE = {
    "materials": {
        "gan": {"builtin": "gan", "regions": ["buffer", "hot_spot"]},
        "substrate": SUBSTRATES["Diamond"] | {"regions": "substrate"},
    },
    "interfaces": [{"between": ["gan", "substrate"], "resistance": 15e-9}],  # m^2 K/W, assumed for all three
    "boundaries": {
        "sink": {"type": "convective", "coefficient": 1e6, "temperature": 300},
        "symmetry": {"type": "specular"},
    },
    "default_boundary": {"type": "diffuse"},
    "sources": [{"region": "hot_spot", "power": 2500}],  # W/m in this half, which makes 5 W/mm
}


def graded(ends: list[float], counts: list[int]) -> np.ndarray:
    """Points from 0 through the ends, with that many cells up to each: even at first, and then growing."""
    growing = [np.geomspace(a, b, n + 1)[1:] for a, b, n in zip(ends[:-1], ends[1:], counts[1:], strict=True)]
    return np.concatenate([np.linspace(0, ends[0], counts[0] + 1), *growing])


def make_mesh(fineness: int = 1) -> meshio.Mesh:
    """Quadrilaterals that grow away from the hot spot at the origin; y is up."""
    across = graded([SPOT_WIDTH / 2, PITCH / 2], [6 * fineness, 24 * fineness])
    down = graded([SPOT_DEPTH, BUFFER, BUFFER + SUBSTRATE], [4 * fineness, 20 * fineness, 12 * fineness])
    points = np.stack(np.meshgrid(across, -down), axis=-1).reshape(-1, 2)
    grid = np.arange(len(points)).reshape(len(down), len(across))
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1).reshape(-1, 4)

    x, y = points[quads].mean(axis=1).T
    in_spot, in_substrate = (x < SPOT_WIDTH / 2) & (y > -SPOT_DEPTH), y < -BUFFER
    regions = {"hot_spot": in_spot, "buffer": ~in_spot & ~in_substrate, "substrate": in_substrate}
    return meshio.Mesh(
        points,
        [("quad", quads)],
        cell_sets={name: [np.flatnonzero(inside)] for name, inside in regions.items()},
        point_sets={"sink": grid[-1], "symmetry": grid[:, [0, -1]].ravel()},
    )


def peak(model: starbte.Model, power: float) -> float:
    """In K, for a power in W/mm. A change of power keeps the model's set-up."""
    model.set("sources.0.power", 1e3 * power / 2)
    return float(model.solve().summary["temperature"]["max"])


def main() -> None:
    model = starbte.Model(CASE, mesh=make_mesh())
    figure, axes = plt.subplots(figsize=(6, 4), layout="constrained")

    print("Peak (K) at", *(f"{power:3g} W/mm" for power in POWERS))
    for label, material in SUBSTRATES.items():
        model.set("materials.substrate", material | {"regions": "substrate"})
        peaks = [peak(model, power) for power in POWERS]
        print(f"{label:11}", *(f"{each:8.1f}" for each in peaks))
        axes.plot(POWERS, peaks, "o-", label=label)

    axes.set(title="A GaN transistor over a heat sink at 300 K", xlabel="Power (W/mm)", xticks=POWERS)
    axes.set(ylim=(300, None), ylabel="Peak temperature (K)")
    axes.legend(title="Substrate")
    figure.savefig("hemt.png", dpi=150)
    print("Wrote hemt.png")


if __name__ == "__main__":
    main()
