"""The manual is true: its commands and cases run, its links lead somewhere, and it leaves nothing out.

On a page, ```sh blocks run in order in one folder, and ```python ones as one script.
A block whose first line is a comment with a name is a file there.
"""

import inspect
import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml

import starbte as package
from cases import DIFFUSE, box, gray, slab, switched_on
from devices import stack
from harness import BINARY, PATIENCE, ROOT
from scripting import run_script

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def page_text(name):
    return (ROOT / "docs" / name).read_text()


def words_in_code(text):
    spans = re.findall(r"`([^`]+)`", BLOCK.sub("", text)) + [body for _, body in BLOCK.findall(text)]
    return set(re.findall(r"[-\w]+", " ".join(spans + re.findall(r"^## (.*)", text, re.MULTILINE))))


def case_keys():
    source = "".join(path.read_text() for path in (ROOT / "solver/case").rglob("*.c"))
    lists = re.findall(r"bte_expect_map\(\s*[^,]+,\s*BTE_NAMES\((.*?)\)", source, re.DOTALL)
    return set(re.findall(r'"(\w+)"', "".join(lists)))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```sh\n" in page.read_text()], ids=lambda page: page.name
)
def test_commands_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    settings = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}", "STARPU_NCPU": "1", "STARPU_NCUDA": "0"}
    for language, body in BLOCK.findall(page.read_text()):
        if name := re.match(r"(?:#|//) ([\w-]+\.\w+)\n", body):
            (tmp_path / name[1]).write_text(body)
        elif language == "sh":
            done = subprocess.run(
                ["bash", "-ec", body],
                cwd=tmp_path,
                env=os.environ | settings,
                capture_output=True,
                text=True,
                timeout=PATIENCE,
            )
            assert done.returncode == 0, body + done.stderr
            assert "starbte:" not in done.stderr, body + done.stderr


@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "docs/python.md"], ids=lambda page: page.name)
def test_python_runs(starbte, page):
    shutil.copytree(ROOT / "examples", starbte.folder / "examples")
    blocks = BLOCK.findall(page.read_text())
    starbte.write("slab.yaml", "".join(body for _, body in blocks if body.startswith("# slab.yaml")))
    script = "".join(body for language, body in blocks if language == "python")
    done = run_script(starbte, script, env={"STARPU_NCPU": "1", "STARPU_NCUDA": "0", "MPLBACKEND": "agg"})
    assert done.stdout and not done.stderr


def test_every_python_name_is_listed():
    kinds = package.Model, package.Solved, package.Progress
    names = {*package.__all__, *(name for kind in kinds for name in dir(kind) if not name.startswith("_"))}
    for call in package.Model, package.Model.solve, package.Result.plot:
        names |= inspect.signature(call).parameters.keys() - {"self"}
    assert names <= words_in_code(page_text("python.md"))


def test_library_page_has_a_program_that_runs(tmp_path):
    (tmp_path / "slab.c").write_text(BLOCK.search(page_text("library.md"))[2])
    libraries = BINARY.parents[1] / "lib"
    linking = f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lstarbte"
    subprocess.run(
        ["cc", "-Wall", "-Werror", f"-I{ROOT}/solver", "slab.c", *linking], cwd=tmp_path, check=True
    )
    output = subprocess.check_output([tmp_path / "a.out"], cwd=ROOT, text=True, timeout=PATIENCE)
    assert re.fullmatch(r"[\d.]+ W/m/K\n", output)


def test_commands_that_are_only_shown_are_understood(starbte):
    """They need a user's own files, or a cluster. With --help, the options are still checked."""
    pattern = r"^(?: {4}|mpirun |srun )(?:.*[ /])?starbte (\w+ [^#$\n]*|info)"
    shown = {line for page in PAGES for line in re.findall(pattern, page.read_text(), re.MULTILINE)}
    assert len(shown) > 8
    for line in shown:
        starbte(*shlex.split(line), "--help")


def test_fragments_of_cases_use_real_keys():
    fragments = [
        yaml.safe_load(body)
        for page in PAGES
        for kind, body in BLOCK.findall(page.read_text())
        if kind == "yaml"
    ]

    def keys(node, holds_names=False):
        items = (
            node.items()
            if isinstance(node, dict)
            else [(None, item) for item in node]
            if isinstance(node, list)
            else []
        )
        for key, value in items:
            yield from [key] if key and not holds_names else []
            yield from keys(value, key in ("materials", "boundaries", "probes"))

    assert len(fragments) > 8
    assert set(keys(fragments)) <= case_keys()


def test_every_key_is_listed():
    assert len(case_keys()) > 50
    assert case_keys() <= words_in_code(page_text("case-file.md"))


def test_every_command_and_flag_is_listed(starbte):
    commands = re.findall(r"^  starbte (\w+)", starbte("--help").stdout, re.MULTILINE)
    flags = {
        flag
        for name in commands
        for flag in re.findall(r"(?<= )--?[a-z][-a-z]*", starbte(name, "--help").stdout)
    }
    assert len(flags) > 25
    assert {*commands, *flags} <= words_in_code(page_text("running.md"))


def test_every_call_is_listed():
    headers = "".join(path.read_text() for path in (ROOT / "solver").glob("starbte*.h"))
    calls = set(re.findall(r"(starbte_\w+)\(", headers))
    assert len(calls) > 20
    assert calls <= words_in_code(page_text("library.md"))


def test_every_result_is_listed(starbte):
    def keys(node):
        for key, value in node.items():
            yield key
            items = value if isinstance(value, list) else [value]
            yield from (
                name
                for item in items
                if isinstance(item, dict) and key not in ("case", "tasks", "tile")
                for name in keys(item)
            )

    steady = starbte.solve(
        stack(starbte, "segment", 4, ({"builtin": "silicon", "temperature": 300}, gray(1e-9)), 1e-8)
    )
    transient = starbte.solve(switched_on(slab(box(4), gray(1), sides=DIFFUSE), 1))
    names = {"a", "b", "xmin", "xmax", "solid", "domain", "corner", "side"}
    assert {*keys(steady.summary), *keys(transient.summary)} - names <= words_in_code(page_text("results.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^-\w]", "", title.lower().replace(" ", "-")) for title in headings], (
                path
            )
