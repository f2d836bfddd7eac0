"""Usage: fuzz_seeds.py FOLDER

Writes small valid inputs for each parser of fuzz/parsers.c, in the form that fuzz/trial.h describes.
"""

import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import giftbte
from cases import table_text
from crystals import HEXAGONAL, HONEYCOMB, Crystal, write_conductivities
from harness import ROOT, contents
from meshing import comsol_mesh, jittered_mesh

HEAT = (ROOT / "examples/finfet/heat.csv").read_text()
BANDS = "velocity,relaxation_time,heat_capacity,frequency\n1e3,2e-12,9e5,8e12\n3e3,2e-11,5e5,2e12\n"
RICH_CASE = """\
mesh: {box: {size: [1, 1], cells: [2, 2], simplices: true}, scale: 1e-7}
materials:
  a: &solid {table: bands.csv, regions: [1, domain]}
  b: {<<: [*solid, {dimension: 3}], regions: 2}
  d: *solid
  c: {gray: {velocity: 1e3, relaxation_time: 1e-11, heat_capacity: 1e6}, regions: 3, dimension: 3}
  e: {conductivity: [1, 2, 3], heat_capacity: 1e6, regions: 4}
  f: {builtin: gan, bands: 3, heated_frequencies: [1e13, 2e13], anisotropy: [1, 1, 0.5], regions: 5}
  g: {builtin: gold, temperature: 300, regions: 6}
  h: {conductivity: "387 * (T/300)^-1.49", temperature: 400, regions: 7}
interfaces:
  - {between: [e, a], conductance: 1e8}
  - {between: [a, b], transmission: transmission.csv}
  - {between: [a, c], matching: pooled, resistance: 1e-8}
boundaries:
  xmin: {type: flux, heat_flux: "x < 1 ? sin(t) : y^2"}
  xmax: {type: convective, coefficient: 1e6, temperature: 300}
  ymin: {type: periodic, partner: ymax, temperature_jump: 1}
default_boundary: {type: diffuse, specularity: 0.5}
sources:
  - power_density: {points: heat.csv, scale: [1e-9, 1e-9, 1e-9], outside: 0}
    modulation: ~
  - {power: 1 + t, power_density: x, modulation: t}
angles: auto
solver: {linear: sweep, iteration: gmres, accuracy: 0.02, start: earlier}
output: {band_temperatures: yes}
"""


FORMULAS = (
    "2e-8 < x <= 5e-8 ? 1e17 * exp(-(y / 1e-8)^2) : 0",
    "t - 0.5 * rint(t / 0.5 - 0.5) < 0.1 || t >= 1 && x != y",
    "min(tan(t), 1 / x, atan2(y, -x)) + avg(sqrt(z), abs(ln(y)), sign(cos(pi * t)))^-1.5",
)


def packed(files):
    return b"".join(b"@@ %s\n%s" % (name.encode(), as_bytes(text)) for name, text in files.items())


def as_bytes(text):
    return text if isinstance(text, bytes) else text.encode()


def case(_):
    for name in ("film", "fin", "finfet", "grating", "nanowire", "pulse", "stack"):
        yield (ROOT / f"examples/{name}/{name}.yaml").read_bytes() + packed(
            {"heat.csv": "x z Q\n0 0 1\n1 1 2\n"}
        )
    for formula in FORMULAS:
        yield (
            "mesh: {box: {size: [1], cells: [1]}}\nmaterials: {a: {builtin: silicon, bands: 1}}\n"
            f"default_boundary: {{type: flux, heat_flux: '{formula}'}}\ntime: {{end: 1, tolerance: auto}}\n"
        )
    band = "velocity: 1e3, relaxation_time: 2e-12, heat_capacity: 9e5, source_share: 1, dimension: 3"
    yield (
        "mesh: {box: {size: [1e-6], cells: [1]}}\ndefault_boundary: {type: isothermal, temperature: 300}\n"
        f'materials: {{"a": {{table: [{{{band}, temperature: 400}}, {{{band}, temperature: 200}}]}}}}\n'
    )
    tables = {"bands.csv": BANDS, "transmission.csv": "0.5,0.5\n0.25,0.25\n", "heat.csv": "0 1\n1 2\n"}
    for settings in ("", "interfaces.1.transmission=0.5\ninterfaces.2={between: [c, b]}\nsolver=\n"):
        yield RICH_CASE.encode() + packed(tables | {"settings": f"sources.0.modulation=\n{settings}"})


def table(_):
    yield from (HEAT, BANDS, table_text(), "1 1 1 0 0\n1.0D3 1.0-100 9e5 1 1 # padded\n")
    header = '"Heat capacity (J/m³K)";Velocity;Relaxation time'
    yield f"\ufeffSilicon\r\n;;\r\n{header}\r\n-;m/s;s\r\n9e5;1,5;2e-12;\r\n"
    yield "# band heat capacity velocity relaxation_time\n1\t9e5\t1e3\t2e-12\n2\t5e5\t\t3e3 2e-11\n"
    yield "Transmission of a contact\ntransmission,reverse_transmission\n0.5,0.25\n0,0\n"
    yield "% Nodes: 5\n% x y T (K) @ t=0 Q (W/m^3) @ t=0\n0 0 1 1\n1 0 1 2\n0 1 1 NaN\n1 1 1 3\n1 1 1 5\n"
    names = "velocity,relaxation_time,heat_capacity,temperature,source_share,frequency,frequency_width"
    names += ",anisotropy_x,anisotropy_y,anisotropy_z" + "".join(f",spread_{i + 1}" for i in range(24))
    yield names + "".join(f"\n1e3,2e-12,9e5,{t},1,4e12,8e12,1,1,0.5" + ",1,0" * 12 for t in (400, 300))
    yield "velocity;relaxation_time;heat_capacity;dimension\n1,500;2,5e-12;9e5;2\n"
    yield "% Length unit: µm\nx_um,y (um),Q W/m^3\n# um um W/m^3\n0,0,1\n1,0,2\n0,1,3\n"
    yield "# Coordinates in nm\n# columns: a (nm), b (nm), heat\n0 0 1\n1 0 2\n0 1 3\n"
    yield "0,0,0,1\n1,0,0,2\n0,1,0,3\n0,0,1,4\n1,1,1,5\n"


def gmsh_square(scratch, *options):
    geometry, mesh = ROOT / "tests/meshes/square.geo", scratch / "square.msh"
    subprocess.run(
        ["gmsh", "-2", "-v", "1", "-setnumber", "h", "2", *options, geometry, "-o", mesh], check=True
    )
    return mesh.read_bytes()


def gmsh(scratch):
    for shape in ("segment", "triangle", "tetrahedron", "hexahedron", "prism", "pyramid"):
        yield jittered_mesh(shape, 1)
    yield jittered_mesh("mixed", 2)
    if shutil.which("gmsh"):
        for options in (
            (),
            ("-bin", "-order", "2"),
            ("-bin", "-format", "msh22"),
            ("-format", "msh22", "-save_parametric", "-save_topology"),
        ):
            yield gmsh_square(scratch, "-setnumber", "quads", "2", *options)


def comsol(_):
    selections = {"hot wall": (1, [0]), "film\0\0": (2, [1])}
    for version in (2, 4, 8):
        yield comsol_mesh("mixed", 2, version, selections=selections)
    yield comsol_mesh("segment", 2, version=1)
    yield comsol_mesh("prism", 1, order=2, lowest=1)
    yield comsol_mesh("pyramid", 1)


def checkpoint(_):
    signature, first, _ = (ROOT / "tests/stored/format-1/grating/checkpoint.bin").read_bytes().split(b"\n", 2)
    second = first.replace(b'"format":1', b'"format":2').replace(b"traits", b"fingerprint")
    ones = struct.pack("<40d", *[1] * 40)
    named = b"lattice 2\n" + ones[:16] + b"walls 0\nseries 4\n" + ones[:32]
    for present in (second, second.replace(b'"crest"', b'"trough"')):
        for header, arrays in ((first, ones), (second, named)):
            yield b"\n".join([signature, header, arrays]) + packed({"present": present})


def giftbte_cases(scratch):
    small = {"layers.dat": "A film\n2 layers\n1 0.4 2\n2 1 3\n"}
    points = "% Nodes: 2\n0 2 1 1\n1 3 1 2\n"
    tdtr = {"IsTDTR": 1, "PulseTime": 1e-9, "RepetitionFrequency": 190, "RadiusProbe": 1e-7}
    start = {"InitialTemperatureFile": "input/start.dat", "start.dat": points}
    tau = Crystal(grid=(3, 3, 1)).write_alamode(scratch / "tau.dat").read_text()

    def meshed(kind, dimension, text, *walls):
        keys = {"MeshType": kind, "GeometryDimension": dimension, "MeshFile": "input/mesh"}
        return keys | {"mesh": text, "walls.dat": giftbte.walls(*walls)}

    yield small | giftbte.heat("1 1e15", "2 0")
    yield small | {"materials": {"ALAMODE": ["input/tau.dat"]}, "tau.dat": tau, "UniformHeat": 1e9}
    yield small | {
        "MaterialNumber": 2,
        "materials": {"DATABASE": ["input/bands.dat"] * 2},
        "GeometryMaterialType": "1 1\n2 2",
        "walls.dat": giftbte.walls("1 -3 1", "2 5 0 input/interface.dat", "3 -1 0"),
        "interface.dat": "".join(f"{index} # matter\n" + "0.5\n" * 4 + "\n" for index in range(2)),
    }
    cube = meshed("COMSOL", 3, comsol_mesh("hexahedron", 1), *(f"{side} 2 0" for side in range(1, 7)))
    heat = giftbte.heat() | {"HeatType": "COORDINATE", "heat.dat": points}
    yield cube | heat | start | tdtr | {"State": "Transient", "TimeStep": 1e-9, "TotalTime": 2e-8}
    if shutil.which("gmsh"):
        yield meshed("MSH", 2, gmsh_square(scratch).decode(), "1 1 300", "2 3 0", "3 1 301", "4 2 0")


def giftbte_folders(scratch):
    for number, changes in enumerate(giftbte_cases(scratch)):
        home = SimpleNamespace(folder=scratch / str(number))
        yield packed(contents(home.folder / giftbte.write_case(home, changes)))


def alamode(scratch):
    crystal = Crystal(grid=(3, 3, 3))
    lifetimes = crystal.write_alamode(scratch / "tau.dat").read_bytes()
    result = crystal.write_result(scratch / "tau.dat", (200, 300)).read_bytes()
    yield from (lifetimes, result, lifetimes + packed({"crystal.result": result}))
    crystal.write_isotopes(scratch / "tau.self_isotope", 1e6)
    write_conductivities(scratch / "tau.kl", {300: crystal.conductivity()}, "Isotope effects are included.")
    yield packed(contents(scratch))


def shengbte(scratch):
    yield packed(contents(Crystal(grid=(3, 3, 1)).write_shengbte(scratch / "flat", flat=True)))
    files = contents(
        Crystal(HEXAGONAL, HONEYCOMB, grid=(4, 4, 1)).write_shengbte(scratch / "two", (300, 400))
    )
    yield packed(files | {"CONTROL": files["CONTROL"].replace(b"4 4 1", b"2*4, 1 ! a sheet")})
    crystal = Crystal(grid=(3, 3, 3))
    yield packed(contents(crystal.write_shengbte_2015(scratch / "old")))
    run = crystal.write_shengbte(scratch / "bare")
    (run / "CONTROL").unlink()
    crystal.write_reciprocal_lattice(run)
    shutil.copy(run / "T300K/BTE.w_final", run / "T300K/BTE.w")
    write_conductivities(run / "T300K/BTE.kappa_tensor", dict.fromkeys([0, 1], crystal.conductivity()))
    yield packed(contents(run))


SEEDS = {
    "case": case,
    "table": table,
    "gmsh": gmsh,
    "comsol": comsol,
    "checkpoint": checkpoint,
    "giftbte": giftbte_folders,
    "alamode": alamode,
    "shengbte": shengbte,
}

if __name__ == "__main__":
    for parser, make in SEEDS.items():
        folder = Path(sys.argv[1], parser)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        with tempfile.TemporaryDirectory() as scratch:
            for number, seed in enumerate(make(Path(scratch))):
                (folder / f"{number:02}").write_bytes(as_bytes(seed))
