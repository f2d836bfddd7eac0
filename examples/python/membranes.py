"""The conductivity along silicon membranes, whose rough surfaces cut the long free paths short.

    python membranes.py

It prints the conductivity beside the measurements in membranes.csv, and draws membranes.png.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import starbte

# The mesh runs across the membrane, and the heat flows along it.
CASE = {
    "mesh": {"box": {"size": [100e-9], "cells": [50]}},
    "materials": {"silicon": {"builtin": "silicon"}},
    "gradient": [0, 1e6, 0],  # K/m
    "default_boundary": {"type": "diffuse"},
}


def conductivity(model: starbte.Model, thickness: float) -> float:
    """In W/m/K at 300 K, for a thickness in nm."""
    model.set("mesh.box.size", [1e-9 * thickness])
    return float(model.solve().summary["conductivity"]["effective"])


def main() -> None:
    model = starbte.Model(CASE)
    bulk = model.solve().summary["conductivity"]["bulk"]["silicon"]
    points = np.loadtxt(Path(__file__).with_name("membranes.csv"), delimiter=",")

    print("Thickness (nm)  StarBTE (W/m/K)  Measured (W/m/K)  Difference")
    for thickness, measured, uncertainty in points:
        found = conductivity(model, thickness)
        print(
            f"{thickness:14g} {found:16.1f} {measured:12g} +- {uncertainty:g} {found / measured - 1:+11.0%}"
        )

    thicknesses = np.geomspace(10, 1e4, 19)
    figure, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    axes.axhline(bulk, color="grey", linestyle="--", label="Bulk silicon")
    axes.semilogx(thicknesses, [conductivity(model, each) for each in thicknesses], label="StarBTE")
    axes.errorbar(*points.T, fmt="o", markersize=4, capsize=2, label="Cuffe et al. (2015)")
    axes.set(title="Along a silicon membrane at 300 K", xlabel="Thickness (nm)")
    axes.set(ylim=(0, 160), ylabel="Conductivity (W/m/K)")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(loc="lower right")
    figure.savefig("membranes.png", dpi=150)
    print("Wrote membranes.png")


if __name__ == "__main__":
    main()
