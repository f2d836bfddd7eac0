"""Bad input exits with status 2, and names the file, the line and the cause."""

import re
from pathlib import Path

import pytest

from cases import table_text
from meshing import jittered_mesh

FILES = {
    "case.yaml": """\
mesh: {file: mesh.msh, scale: 1e-6}
materials:
  solid: {table: bands.txt}
boundaries:
  xmin: {type: isothermal, temperature: 301}
  xmax: {type: isothermal, temperature: 300}
default_boundary: {type: diffuse}
sources:
  - {region: domain, power_density: 1e12}
probes: {centre: [5e-7, 5e-7]}
solver: {order: 2, tolerance: 1e-8}
""",
    "bands.txt": table_text(header="velocity relaxation_time heat_capacity\n"),
    "mesh.msh": jittered_mesh("triangle", 1),
}
CASE = Path("case.yaml")


@pytest.fixture(autouse=True)
def good_files(starbte):
    for name, text in FILES.items():
        starbte.write(name, text)


def test_the_files_are_good_until_spoilt(starbte):
    assert starbte.solve(CASE)["converged"]


@pytest.mark.parametrize(
    ("file", "good", "bad", "cause"),
    [
        ("case.yaml", "mesh.msh", "absent.msh", "absent.msh: No such file"),
        ("case.yaml", "bands.txt", "absent.txt", "absent.txt: No such file"),
        ("case.yaml", "mesh.msh", ".", "not a regular file"),
        ("case.yaml", "boundaries:", "boundries:", "did you mean 'boundaries'"),
        ("case.yaml", "tolerance", "tolerence", "did you mean 'tolerance'"),
        ("case.yaml", "order", "colour", "unknown key 'colour'"),
        ("case.yaml", "diffuse", "difuse", "did you mean 'diffuse'"),
        ("case.yaml", "xmax", "xmaxx", "did you mean 'xmax'"),
        ("case.yaml", "xmax", "drain", "unknown boundary 'drain'"),
        ("case.yaml", "xmax", "xmin", "given twice"),
        ("case.yaml", "domain", "domian", "did you mean 'domain'"),
        ("case.yaml", ", temperature: 301", "", "needs 'temperature'"),
        ("case.yaml", "diffuse", "diffuse, temperature: 300", "takes no 'temperature'"),
        ("case.yaml", "diffuse", "diffuse, specularity: 1.5", "from 0 to 1"),
        ("case.yaml", "301", "300 + q", "neither a number nor a formula"),
        ("case.yaml", "301", "300,5", "decimal point"),
        ("case.yaml", "301", "1 / x", "not finite"),
        ("case.yaml", "1e-6", "1 um", "SI units"),
        ("case.yaml", "1e-6", "-1e-6", "must be positive"),
        ("case.yaml", "order: 2", "order: 3", "from 1 to 2"),
        ("case.yaml", "[5e-7, 5e-7]", "[0.5, 0.5]", "outside the mesh"),
        ("case.yaml", "[5e-7, 5e-7]", "[5e-7]", "needs 2 coordinates"),
        ("case.yaml", "[5e-7, 5e-7]", "[5e-7, 5e-7", "not valid YAML"),
        (
            "case.yaml",
            "table: bands.txt",
            "gray: {velocity: 1, relaxation_time: -1, heat_capacity: 1}",
            "relaxation_time must be positive",
        ),
        ("bands.txt", "2e-11", "-2e-11", "relaxation_time must be positive"),
        ("bands.txt", "2e-11", "0", "relaxation_time must be positive"),
        ("bands.txt", "5000 ", "nan ", "velocity must be a number"),
        ("bands.txt", "5000 ", "#DIV/0! ", "velocity must be a number"),
        ("bands.txt", "5000 ", "5 000 ", "the header has 3"),
        ("bands.txt", " 4000\n", "", "ends before its heat_capacity"),
        ("bands.txt", " heat_capacity", " capacitance", "no 'heat_capacity' column"),
        ("mesh.msh", "2.2 0 8", "3.0 0 8", "not supported"),
        ("mesh.msh", "$MeshFormat\n", "solid cube\n", "neither a Gmsh mesh nor a COMSOL"),
        ("mesh.msh", "5 5 1 3 4", "5 5 1 3 3", "degenerate"),
        ("mesh.msh", "5 5 1 3 4", "5 5 1 3 99", "node 99"),
        ("mesh.msh", "4 1.0 1.0", "4 1.0 one", "found 'one'"),
    ],
)
def test_spoilt_line(starbte, file, good, bad, cause):
    before, found, after = FILES[file].partition(good)
    assert found
    starbte.write(file, before + bad + after)
    message, line = starbte.reject(CASE), before.count("\n") + 1
    assert f"{file}:{line}: " in message
    assert cause in message


def test_flat_cell(starbte):
    starbte.write("mesh.msh", FILES["mesh.msh"].replace("3 1.0 0.0", "3 0.5 0.5"))
    assert re.search(r"mesh.msh:\d+: .* degenerate", starbte.reject(CASE))


def test_missing_case(starbte):
    assert "absent.yaml: No such file" in starbte.reject(Path("absent.yaml"))


@pytest.mark.parametrize("file", FILES)
def test_empty_file(starbte, file):
    starbte.write(file, "")
    assert file in starbte.reject(CASE)


def test_boundary_without_a_condition(starbte):
    message = starbte.reject(CASE, "--set", "default_boundary=")
    assert re.search(r"case.yaml:\d+: boundary 'ym(in|ax)'.* has no condition", message)


def test_insulated_body_with_a_source(starbte):
    assert re.search(r"case.yaml:\d+: .*insulated", starbte.reject(CASE, "--set", "boundaries="))


def test_bad_override_is_named(starbte):
    message = starbte.reject(CASE, "--set", "solver.ordre=1")
    assert "solver.ordre" in message
    assert "did you mean 'order'" in message


@pytest.mark.parametrize(
    ("cells", "angles"), [("[20000, 20000, 20000]", 4), ("[30, 30, 30]", 1024)], ids=["cells", "directions"]
)
def test_case_too_large_for_memory(starbte, cells, angles):
    case = FILES["case.yaml"].replace("file: mesh.msh", f"box: {{size: [1, 1, 1], cells: {cells}}}")
    message = starbte.reject(case + f"angles: {{polar: {angles}, azimuthal: {angles}}}\n", "--set", "probes=")
    assert re.search(r"case.yaml:1: .*too large.* GB", message)


def test_table_cut_off_before_a_column_that_is_not_used(starbte):
    starbte.write("bands.txt", "velocity,relaxation_time,heat_capacity,note\n1e3,2e-12,9e5,a\n3e3,2e-11,5")
    assert re.search("bands.txt:3: .*cut off", starbte.reject(CASE))


def test_removing_a_key_that_is_not_there(starbte):
    assert "no 'tolernce' to remove" in starbte.reject(CASE, "--set", "solver.tolernce=")


def test_wall_inside_the_mesh(starbte):
    mesh = FILES["mesh.msh"].replace("$Elements\n6\n", "$Elements\n7\n7 1 2 9 9 1 4\n")
    starbte.write("mesh.msh", mesh)
    assert "'9' lies inside the mesh" in starbte.reject(CASE, "--set", "boundaries.9={type: diffuse}")


def test_check_refuses_what_run_would(starbte):
    assert "unknown scheduling policy" in starbte("check", CASE, "--sched", "bogus", status=2).stderr


def test_no_place_for_performance_models(starbte):
    process = starbte("info", env={"STARPU_PERF_MODEL_DIR": "case.yaml/models"}, status=2)
    assert "cannot keep its performance models" in process.stderr
