"""Fits the resistance between a transistor's GaN and its diamond to a peak temperature.

    python fit_resistance.py [PEAK [UNCERTAINTY]]

Give both in K, for the device of hemt.py at 5 W/mm. The default, 590 +- 5 K, is an illustration and not a
measurement. It prints the resistance and its bounds, and draws fit_resistance.png. It needs SciPy.

The bounds follow from the temperature's uncertainty alone. An error of the model, such as in the size of the
hot spot or in a conductivity, adds to that; so does solver.accuracy, 1% of the rise by default.
"""

import argparse
import functools

import matplotlib.pyplot as plt
import numpy as np
from hemt import CASE, make_mesh
from scipy.optimize import brentq

import starbte

UNIT = 1e-9  # m^2 K/W: resistances are in m^2 K/GW
LOWEST, HIGHEST = 3, 100  # that are tried


def main(target: float, uncertainty: float, origin: str) -> None:
    model = starbte.Model(CASE, mesh=make_mesh())

    @functools.cache
    def peak(resistance: float) -> float:
        model.set("interfaces.0.resistance", resistance * UNIT)
        return float(model.solve().summary["temperature"]["max"])

    def fit(temperature: float) -> float:
        return float(brentq(lambda resistance: peak(resistance) - temperature, LOWEST, HIGHEST, xtol=0.01))

    targets = [target - uncertainty, target, target + uncertainty]
    if not peak(LOWEST) <= targets[0] <= targets[-1] <= peak(HIGHEST):
        raise SystemExit(
            f"{target:g} +- {uncertainty:g} K is out of reach: {LOWEST} to {HIGHEST} m^2 K/GW "
            f"give {peak(LOWEST):.1f} to {peak(HIGHEST):.1f} K"
        )
    low, best, high = map(fit, targets)

    print(f"Target: {target:g} +- {uncertainty:g} K ({origin})")
    print("             Peak (K)  Resistance (m^2 K/GW)")
    for label, resistance in ("Lower bound", low), ("Best fit", best), ("Upper bound", high):
        print(f"{label:12} {peak(resistance):8.1f} {resistance:22.2f}")

    resistances = np.geomspace(LOWEST, HIGHEST, 12)
    figure, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    axes.plot(resistances, [peak(each) for each in resistances], label="StarBTE")
    axes.axhspan(targets[0], targets[-1], color="C1", alpha=0.2, linewidth=0, label=f"Target ({origin})")
    fitted = f"Fit: {best:.1f}, from {low:.1f} to {high:.1f}"
    axes.errorbar(best, target, xerr=[[best - low], [high - best]], fmt="oC1", capsize=3, label=fitted)
    axes.set(title="GaN on diamond at 5 W/mm", xlim=(0, HIGHEST), xlabel="Boundary resistance (m² K/GW)")
    axes.set(ylabel="Peak temperature (K)")
    axes.legend()
    figure.savefig("fit_resistance.png", dpi=150)
    print("Wrote fit_resistance.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peak", type=float, nargs="?", help="K")
    parser.add_argument("uncertainty", type=float, nargs="?", default=5, help="K; default: 5")
    given = parser.parse_args()
    if given.peak is None:
        main(590, 5, "an illustration")
    else:
        main(given.peak, abs(given.uncertainty), "as given")
