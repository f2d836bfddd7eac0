"""What has been measured of each built-in material, and by whom. docs/material-library.md has the
references in full, and says which were read at second hand."""

from dataclasses import dataclass

import numpy as np

from lab import ROOT
from lab.library.modes import AVOGADRO, TEMPERATURES

Table = dict[float, float]  # by temperature, in K


@dataclass(frozen=True)
class Material:
    name: str
    span: tuple[float, float]  # K: the range that the library offers
    density: float  # kg/m^3
    atomic_mass: float  # g/mol: the mean over the formula's atoms
    conductivity: Table  # W/m/K; a crystal's is across its c axis
    capacity: Table  # J/kg/K
    sources: tuple[str, ...]
    axial_ratio: float | None = 1  # of the conductivities along and across c; None if not measured

    @property
    def temperatures(self) -> np.ndarray:
        return TEMPERATURES[np.clip(TEMPERATURES, *self.span) == TEMPERATURES]

    @property
    def atoms(self) -> float:
        """Per m^3."""
        return 1e3 * AVOGADRO * self.density / self.atomic_mass

    def by_volume(self, capacity: Table) -> Table:
        return {at: self.density * value for at, value in capacity.items()}

    def in_span(self, table: Table) -> Table:
        return {at: value for at, value in table.items() if self.span[0] <= at <= self.span[1]}


def columns(table: Table) -> tuple[np.ndarray, np.ndarray]:
    return np.array(list(table), float), np.array(list(table.values()), float)


def power_law(through: tuple[float, float], exponent: float, *temperatures: float) -> Table:
    return {at: through[1] * (at / through[0]) ** exponent for at in temperatures}


def per_kilogram(molar_mass: float, table: Table) -> Table:
    return {temperature: 1e3 * value / molar_mass for temperature, value in table.items()}


def listed(*values: float | None) -> Table:
    """At the library's temperatures: 100, 150, 200, 250, 300, 350, 400, 500, 600, 700, 800 and 1000 K."""
    return {float(at): value for at, value in zip(TEMPERATURES, values, strict=False) if value}


def gan_by_calvet(t: float) -> float:
    """J/mol/K, from 320 to 1270 K: "High temperature enthalpy and heat capacity of GaN"."""
    return 49.552 + 5.440e-3 * t - 2.190e6 / t**2 + 2.460e8 / t**3


def gan_by_chen(t: float) -> float:
    """J/mol/K, from 113 to 1073 K."""
    return 83.73 * (0.362 + 3.010e-4 * t - 3.411e3 / t**2 - 7.791e-8 * t**2)


def sic_by_nilsson(t: float) -> float:
    """W/m/K, up to 2300 K, in a direction that is not known."""
    return 61100 / (t - 115)


def sic_continued(through: float, *temperatures: float) -> Table:
    """Burgemeister's conductivity at one end of its range, carried on in proportion to Nilsson's."""
    scale = SIC_ACROSS_C[through] / sic_by_nilsson(through)
    return {at: scale * sic_by_nilsson(at) for at in temperatures}


SIC_ACROSS_C = power_law((300, 387), -1.49, 300, 400, 500)
ALN_TO_500_K = power_law((300, 316), -1.7, 200, 300, 400, 500)

HO = "Conductivity: Ho, Powell and Liley, J. Phys. Chem. Ref. Data 1, 279 (1972)."
INCROPERA = "Incropera et al., Fundamentals of Heat and Mass Transfer, 6th ed. (2007)"
GURVICH = "Gurvich et al. (1991), as fitted for NASA's CEA"
SEVENNET = "SevenNet-l3i5, a potential trained on first principles (MIT licence)"
BORROWED = (
    "Modes and rates: phono3py, with harmonic constants from kALDo's tests (BSD licence) and cubic ones from "
    "almaBTE's (Apache licence)."
)

CRYSTALS = [
    Material(
        "silicon",
        span=(100, 800),
        density=2330,
        atomic_mass=28.085,
        conductivity=listed(884, 409, 264, 191, 148, 119, 98.9, 76.2, 61.9, 50.8, 42.2),
        capacity={100: 259, 200: 556, 300: 712, 400: 790, 600: 867, 800: 913},
        sources=(
            "Modes and rates: ALAMODE's results in auto-kappa (MIT licence).",
            HO,
            f"Heat capacity: {INCROPERA}.",
        ),
    ),
    Material(
        "germanium",
        span=(100, 800),
        density=5323,
        atomic_mass=72.63,
        conductivity=listed(232, 132, 96.8, 74.9, 59.9, 49.5, 43.2, 33.8, 27.3, 22.7, 19.8),
        capacity={100: 190, 200: 290, 300: 322, 400: 337, 600: 348, 800: 357},
        sources=(BORROWED, HO, f"Heat capacity: {INCROPERA}."),
    ),
    Material(
        "gan",
        span=(200, 800),
        density=6100,
        atomic_mass=83.73 / 2,
        conductivity=power_law((300, 213), -1.43, 200, 300, 450),
        capacity=per_kilogram(
            83.73,
            {at: gan_by_chen(at) for at in (200, 250)}
            | {at: (gan_by_chen(at) + gan_by_calvet(at)) / 2 for at in (320, 400, 500, 600, 800)},
        ),
        sources=(
            BORROWED,
            "Conductivity: 213 W/m/K across c (JETP Lett. 112, no. 2, 2020), falling as T^-1.43 "
            "(Danilchenko et al., arXiv:0705.4187). It is within 10% of Zheng et al., Phys. Rev. Mater. 3, "
            "014601 (2019), from 300 to 800 K.",
            "Heat capacity: Chen et al., Chin. Phys. Lett. 16, 107 (1999), and from 320 K its mean with "
            "'High temperature enthalpy and heat capacity of GaN', which is up to 13% higher.",
        ),
        axial_ratio=None,
    ),
    Material(
        "aln",
        span=(200, 800),
        density=3255,
        atomic_mass=40.99 / 2,
        conductivity=ALN_TO_500_K | power_law((500, ALN_TO_500_K[500]), -1.25, 600, 800),
        capacity=per_kilogram(40.99, {200: 19.33, 300: 30.25, 400: 36.69, 600: 43.54, 800: 46.79}),
        sources=(
            "Modes and rates: phono3py's example of AlN (BSD licence).",
            "Conductivity: 316 W/m/K (Inyushkin et al., J. Appl. Phys. 127, 205109, 2020), falling as T^-1.7 "
            "(Vitanov's fit to measurements), and above 500 K as T^-1.25 (Slack et al., J. Phys. Chem. "
            "Solids 48, 641, 1987).",
            "Heat capacity: the NIST-JANAF tables (1998).",
        ),
        axial_ratio=None,
    ),
    Material(
        "sic",
        span=(200, 800),
        density=3216,
        atomic_mass=40.10 / 2,
        conductivity=sic_continued(300, 200, 250) | SIC_ACROSS_C | sic_continued(500, 600, 700, 800),
        capacity=per_kilogram(40.10, {200: 16.22, 250: 21.68, 300: 27.05, 400: 34.21, 600: 41.3, 800: 45.24}),
        sources=(
            f"Modes and rates of 4H: phono3py, with the forces of {SEVENNET}.",
            "Conductivity and anisotropy of 6H: Burgemeister, von Muench and Pettenpaul, "
            "J. Appl. Phys. 50, 5790 (1979), continued below 300 K and above 500 K after Nilsson et "
            "al. (1997).",
            f"Heat capacity of 3C: {GURVICH}.",
        ),
        axial_ratio=0.7,
    ),
    Material(
        "diamond",
        span=(200, 600),
        density=3513,
        atomic_mass=12.011,
        conductivity={200: 4000, 300: 2300, 400: 1540, 1273: 450},
        capacity={200: 194, 300: 509, 400: 853} | per_kilogram(12.011, {500: 13.60, 600: 16.11}),
        sources=(
            "Modes and rates: phono3py, with harmonic constants from phonopy's example of diamond (BSD "
            f"licence) and cubic ones from {SEVENNET}.",
            f"Conductivity and heat capacity of type IIa, up to 400 K: {INCROPERA}.",
            "Conductivity above: interpolated to that at 1273 K of Vandersande, Proc. SPIE 2428, 610 (1995).",
            "Heat capacity above: Hallstedt et al., Calphad 34, 129 (2010).",
        ),
    ),
]

METAL = ("The pure metal, in bulk.", HO, f"Heat capacity: {INCROPERA}.")
SOLIDS = [
    Material(
        "tungsten",
        span=(100, 1000),
        density=19300,
        atomic_mass=183.84,
        conductivity=listed(208, 193, 186, 180, 174, 166, 159, 146, 137, 130, 125, 118),
        capacity={100: 87, 200: 122, 300: 132, 400: 137, 600: 142, 800: 145, 1000: 148},
        sources=METAL,
    ),
    Material(
        "copper",
        span=(100, 1000),
        density=8933,
        atomic_mass=63.546,
        conductivity=listed(482, 429, 413, 406, 401, 396, 393, 386, 379, 373, 366, 352),
        capacity={100: 252, 200: 356, 300: 385, 400: 397, 600: 417, 800: 433, 1000: 451},
        sources=METAL,
    ),
    Material(
        "aluminium",
        span=(100, 800),
        density=2702,
        atomic_mass=26.982,
        conductivity=listed(302, 248, 237, 235, 237, 240, 240, 236, 231, 225, 218),
        capacity={100: 482, 200: 798, 300: 903, 400: 949, 600: 1033, 800: 1146},
        sources=METAL,
    ),
    Material(
        "gold",
        span=(100, 1000),
        density=19300,
        atomic_mass=196.97,
        conductivity=listed(327, 325, 323, 321, 317, 314, 311, 304, 298, 291, 284, 270),
        capacity={100: 109, 200: 124, 300: 129, 400: 131, 600: 135, 800: 140, 1000: 145},
        sources=METAL,
    ),
    Material(
        "sio2",
        span=(100, 800),
        density=2220,
        atomic_mass=60.08 / 3,
        conductivity={100: 0.69, 200: 1.14, 300: 1.38, 400: 1.51, 600: 1.75, 800: 2.17},
        capacity={101: 291, 176: 511, 300: 745, 400: 905, 600: 1040, 800: 1105},
        sources=(
            f"Fused silica: {INCROPERA}.",
            "Heat capacity below 300 K: Zeller and Pohl, Phys. Rev. B 4, 2029 (1971).",
        ),
    ),
    Material(
        "al2o3",
        span=(200, 1000),
        density=3970,
        atomic_mass=101.96 / 5,
        conductivity={200: 55, 300: 36, 400: 26.4, 600: 15.8, 800: 10.4, 1000: 7.85},
        capacity=per_kilogram(101.96, {200: 51.12, 250: 67.05})
        | {300: 765, 400: 940, 600: 1110, 800: 1180, 1000: 1225},
        sources=(
            f"Dense crystalline alumina, not an amorphous film: {INCROPERA}.",
            "Heat capacity below 300 K: the CRC Handbook of Chemistry and Physics.",
        ),
    ),
    Material(
        "si3n4",
        span=(200, 800),
        density=3170,
        atomic_mass=140.28 / 7,
        conductivity={300: 2.7},
        capacity=per_kilogram(140.28, {200: 59.38, 300: 93.47, 400: 111.61, 600: 131.68, 800: 144.93}),
        sources=(
            "Conductivity of an amorphous film of 50 nm, not a ceramic: 'Influence of strain on thermal "
            "conductivity of silicon nitride thin films'.",
            f"Heat capacity of the crystal: {GURVICH}.",
        ),
    ),
    Material(
        "hfo2",
        span=(200, 800),
        density=9680,
        atomic_mass=210.49 / 3,
        conductivity={300: 0.95},
        capacity=per_kilogram(210.49, {298: 60.3}),
        sources=(
            "Conductivity of the best of gate oxides of 6 to 20 nm: Panzer et al., IEEE Electron Device "
            "Lett. 30, 1269 (2009).",
            "Heat capacity of the crystal: the CRC Handbook of Chemistry and Physics.",
        ),
    ),
]

# Nothing is fitted to these. W/m/K, and then J/kg/K.
OTHER_CONDUCTIVITIES: dict[str, Table] = {
    "silicon": {100: 950, 125: 600, 200: 266, 300: 156, 400: 105, 600: 64, 800: 43},  # Glassbrenner and Slack
    "germanium": {123.2: 168, 273.2: 66.7, 673.2: 23.7},  # Ho, Powell and Liley, between our temperatures
    "gan": power_law((300, 200), -1.2, 300, 450, 600) | power_law((850, 50), -1.5, 700, 800),  # Zheng et al.
    "aln": {300: 321, 400: 186},  # Cheng et al., and Xu et al.
    "diamond": {298: 2400},  # Inyushkin et al. (2018)
    "aluminium": {123.2: 262},  # Ho, Powell and Liley
    "sio2": {123: 0.85, 173: 1.05, 273: 1.30, 373: 1.50},  # CRC Handbook
}
OTHER_CAPACITIES: dict[str, Table] = {
    "silicon": per_kilogram(28.085, {250: 18.221, 500: 23.33, 700: 24.803}),  # NIST-JANAF
    "aln": per_kilogram(40.99, {500: 40.799, 700: 45.434}),
    "tungsten": per_kilogram(183.84, {250: 23.686, 500: 25.359, 900: 27.112}),
    "copper": per_kilogram(63.546, {250: 23.782, 500: 25.912, 900: 28.049}),
    "aluminium": per_kilogram(26.982, {250: 23.084, 500: 26.842, 700: 29.1}),
    "germanium": per_kilogram(72.63, {350: 23.85, 500: 24.96}),  # CRC Handbook
    "gold": per_kilogram(196.97, {350: 25.37, 500: 26.06}),
    "al2o3": per_kilogram(101.96, {350: 88.91, 500: 106.17}),
    "diamond": per_kilogram(12.011, {250: 4.196, 350: 8.240}),  # Hallstedt et al.
    "sic": {300: 676.7, 500: 966.7, 700: 1085.7},  # Snead et al.
}

# Rows of the thickness in nm, and the conductivity and its uncertainty in W/m/K.
MEMBRANES = np.loadtxt(ROOT / "examples/python/membranes.csv", delimiter=",").tolist()
