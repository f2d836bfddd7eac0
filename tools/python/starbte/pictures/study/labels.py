"""Plain words and units for a study's keys and quantities."""

from typing import NamedTuple

from starbte.pictures.study.table import Setting, split_path


class Wording(NamedTuple):
    title: str  # with a place for the name
    measure: str


KINDS = {  # the most wanted first
    "conductivity.solid": Wording("Conductivity of the solid", "Conductivity"),
    "conductivity.effective": Wording("Effective conductivity", "Conductivity"),
    "temperature.max": Wording("Peak temperature", "Temperature"),
    "thermal_resistance": Wording("Thermal resistance", "Thermal resistance"),
    "probes.*.temperature": Wording("Probe {}", "Temperature"),
    "boundaries.*.heat_share": Wording("Share of the heat out through {}", "Share"),
    "boundaries.*.heat_flow": Wording("Heat out through {}", "Heat flow"),
    "interfaces.*.temperature_jump": Wording("Jump from {}", "Temperature jump"),
    "interfaces.*.conductance": Wording("Conductance from {}", "Conductance"),
    "regions.*.temperature.max": Wording("Peak in {}", "Temperature"),
    "interfaces.*.heat_flow": Wording("Heat from {}", "Heat flow"),
    "temperature.mean": Wording("Mean temperature", "Temperature"),
    "regions.*.temperature.mean": Wording("Mean in {}", "Temperature"),
    "interfaces.*.resistance": Wording("Resistance from {}", "Resistance"),
    "regions.*.power": Wording("Power in {}", "Power"),
    "temperature.min": Wording("Lowest temperature", "Temperature"),
}
SYMBOLS = {  # by a measure, or the last word of a key
    **dict.fromkeys(["size", "scale"], "m"),
    **dict.fromkeys(["end", "step", "relaxation time"], "s"),
    **dict.fromkeys(["temperature", "initial temperature", "temperature jump"], "K"),
    **dict.fromkeys(["conductance", "heat transfer coefficient"], "W/m²/K"),
    "conductivity": "W/m/K",
    "gradient": "K/m",
    "heat capacity": "J/m³/K",
    "heat flux": "W/m²",
    "power density": "W/m³",
    "resistance": "K·m²/W",
    "share": "%",
    "velocity": "m/s",
}
SYMBOLS_BY_DIMENSION = {
    **dict.fromkeys(["heat flow", "power"], ("W/m²", "W/m", "W")),
    "thermal resistance": ("K·m²/W", "K·m/W", "K/W"),
}
KEYS = {
    "mesh.box.size": "Size of the box",
    "mesh.box.cells": "Cells of the box",
    "angles.polar": "Polar angles",
    "angles.azimuthal": "Azimuthal angles",
    "time.end": "End time",
    "time.initial_temperature": "Initial temperature",
}


def symbol_of(measure: str, setting: Setting) -> str:
    """Empty if it has none, or none is known."""
    if setting.dimension and (symbols := SYMBOLS_BY_DIMENSION.get(measure.lower())):
        return symbols[setting.dimension - 1]
    return SYMBOLS.get(measure.lower(), "")


def word_quantity(path: str, setting: Setting) -> Wording:
    kind, name = split_path(path)
    if kind.startswith("interfaces"):
        contacts = {str(number): contact for number, contact in enumerate(setting.contacts)}
        contact = contacts.get(name, f"interface {name}")
        name = f"{contact}, part {name}" if setting.contacts.count(contact) > 1 else contact
    return Wording(KINDS[kind].title.format(name), KINDS[kind].measure)


def word_key(key: str, setting: Setting) -> Wording:
    """As in "Resistance between gan and sic" for interfaces.0.resistance."""
    words = key.split(".")
    while len(words) > 1 and words[-1].isdigit():  # an item of a list
        words.pop()
    measure, owner = words[-1].replace("_", " "), ".".join(words[:-1])
    measure = "heat transfer coefficient" if measure == "coefficient" else measure
    family, _, name = owner.partition(".")
    if owner in dict(setting.places):
        title = f"{measure} {dict(setting.places)[owner]}"
    elif family in ("materials", "boundaries") and name:
        title = f"{measure} of {name.removesuffix('.gray')}"
    elif family in ("sources", "interfaces") and name:
        title = f"{measure} of {family[:-1]} {name}"
    else:
        title = KEYS.get(".".join(words)) or " ".join(words).replace("_", " ")
    return Wording(title[:1].upper() + title[1:], measure)
