"""Which of a study's quantities earn a panel."""

from collections.abc import Collection

import numpy as np

from starbte.pictures.study.labels import KINDS
from starbte.pictures.study.table import Study, as_numbers, split_path

MOST_PANELS = 6
FEW_PANELS = 3  # the lesser kinds only fill a figure up to so many
LESSER = list(KINDS)[list(KINDS).index("temperature.mean") :]
NOISE = 1e-5  # of a quantity's scale: what the iteration's error may leave
SLIGHT = 1e-3  # of its scale: a smaller change is not worth a panel, unless it is of a main figure
LIKENESS = 0.01  # of a panel's height: curves that are nearer to each other look the same
MAIN = ("conductivity.solid", "conductivity.effective", "temperature.max", "probes.*.temperature")


def kind_of(path: str) -> str:
    return split_path(path)[0]


def measure_of(path: str) -> str:
    return KINDS[kind_of(path)].measure


def known_quantities(study: Study) -> list[str]:
    """Their paths, the most wanted first."""
    return [path for kind in KINDS for path in study.quantities if kind_of(path) == kind]


def span(values: np.ndarray) -> float:
    return float(np.nanmax(values) - np.nanmin(values))


def gather(study: Study, *measures: str) -> np.ndarray:
    """All curves [curve, run] of those measures."""
    return np.vstack([study.values(path) for path in known_quantities(study) if measure_of(path) in measures])


def changes(study: Study, path: str) -> bool:
    """From run to run. For a main figure, a difference between the equations will do."""
    values, measure = study.values(path), measure_of(path)
    change, least = (span(values), NOISE) if kind_of(path) in MAIN else (max(map(span, values)), SLIGHT)
    if measure.startswith("Temperature"):
        temperatures = gather(study, "Temperature")
        return bool(change > max(least * span(temperatures), 1e-11 * np.nanmax(abs(temperatures))))
    if measure in ("Heat flow", "Power"):
        largest = np.nanmax(abs(gather(study, "Heat flow", "Power")), axis=0, initial=0)
        if not (abs(values) > SLIGHT * largest).any():
            return False
    return bool(change > least * (1 if measure == "Share" else np.nanmax(abs(values))))


def coincide(values: np.ndarray, other: np.ndarray) -> bool:
    """The other may have one curve for all equations."""
    if len(other) not in (1, len(values)):
        return False
    return bool(np.isclose(values, other, rtol=0, atol=LIKENESS * span(values), equal_nan=True).all())


def are_proportional(values: np.ndarray, other: np.ndarray) -> bool:
    ratio = np.nanmax(abs(values)) / (np.nanmax(abs(other)) or 1)
    return coincide(values, ratio * other) or coincide(values, -ratio * other)


def follows(values: np.ndarray, other: np.ndarray) -> bool:
    """Whether it has the same shape. Any two runs would."""
    rises, other_rises = values - values[:, :1], other - other[:, :1]
    is_telling = values.shape[1] > 2 and np.isfinite(rises).all() and np.isfinite(other_rises).all()
    return bool(is_telling) and are_proportional(rises, other_rises)


def repeats(study: Study, path: str, earlier: str) -> bool:
    values, other = study.values(path), study.values(earlier)
    measures = {measure_of(path), measure_of(earlier)}
    if (
        measures <= {"Temperature", "Temperature jump"}
        and kind_of(path) not in MAIN
        and follows(values, other)
    ):
        return True
    if "Temperature" in measures:
        return len(measures) == 1 and coincide(values, other)
    if measures == {"Conductance", "Resistance"}:
        return split_path(path)[1] == split_path(earlier)[1]
    return are_proportional(values, other)


def completes(study: Study, path: str, earlier: str) -> bool:
    """As the shares of the only two sinks do, whose panels would be mirror images."""
    are_shares = measure_of(path) == measure_of(earlier) == "Share"
    return are_shares and coincide(study.values(path), 1 - study.values(earlier))


def repeats_a_key(study: Study, path: str) -> bool:
    """As an interface's figures do, if its resistance or conductance is what varies."""
    if measure_of(path) not in ("Conductance", "Resistance", "Power", "Heat flow"):
        return False
    values = study.values(path)
    keys = [numbers[None] for numbers in map(as_numbers, study.varied.values()) if numbers is not None]
    return any(coincide(values, key) or (key.all() and coincide(values, 1 / key)) for key in keys)


def resistance_by_peak(study: Study) -> np.ndarray | None:
    """The slope and intercept that give the thermal resistance, if it is the peak on another scale."""
    if "thermal_resistance" not in study.quantities or not changes(study, "thermal_resistance"):
        return None
    peak, resistance = study.values("temperature.max"), study.values("thermal_resistance")
    if peak.shape != resistance.shape or not np.isfinite(peak + resistance).all() or span(peak) == 0:
        return None
    slope = span(resistance) / span(peak)
    line = np.array([slope, resistance.min() - slope * peak.min()])
    return line if coincide(resistance, np.polyval(line, peak)) else None


def choose_panels(study: Study, measured: Collection[str] = ()) -> list[str]:
    """The paths of what was measured, and of what changes in a way of its own."""
    known = known_quantities(study)
    chosen = [path for path in known if path in measured]
    implied: list[str] = []  # they have no panel, but what repeats them is no news either
    for path in known:
        if len(chosen) >= (FEW_PANELS if kind_of(path) in LESSER else MOST_PANELS):
            break
        if path in chosen or (path == "thermal_resistance" and resistance_by_peak(study) is not None):
            continue
        if repeats_a_key(study, path) or any(repeats(study, path, other) for other in chosen + implied):
            continue
        if any(completes(study, path, other) for other in chosen):
            implied.append(path)
        elif changes(study, path):
            chosen.append(path)
    return chosen or known[:1]
