"""tools/check_includes.py and tools/check_calls.py catch each kind of violation."""

import json
import subprocess
import sys

import pytest

from harness import ROOT

TREE = {
    "tools/cli/main.c": '#include "solver/starbte.h"\n#include "tools/cli/options.h"\n',
    "tools/cli/options.h": "",
    "solver/starbte.h": "#include <stdio.h>\n",
    "solver/starbte_mpi.h": "#include <mpi.h>\n",
    "solver/model.c": '#include "starbte.h"\n#include "tasks/clean.h"\n',
    "tasks/clean.h": '#include "base/error.h"\n#include "tasks/clean.h"\n',
    "tasks/leaky.h": '#include "codelets/codelet.h"\n',
    "codelets/codelet.h": "#include <starpu.h>\n",
    "solver/case/yaml/node.h": "",
    "solver/run/run.h": "",
    "mesh/mesh.c": "",
    "base/error.h": "",
}


def check(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    command = [sys.executable, ROOT / "tools/check_includes.py", root]
    return subprocess.run(command, capture_output=True, text=True)


def test_good_tree_passes(tmp_path):
    process = check(tmp_path, TREE)
    assert (process.returncode, process.stdout) == (0, "")


@pytest.mark.parametrize(
    ("file", "header", "cause"),
    [
        ("mesh/mesh.c", '"solver/starbte.h"', "above it"),
        ("codelets/kernel.cu", '"../tasks/clean.h"', "above it"),
        ("mesh/mesh.c", "<tasks/clean.h>", "above it"),
        ("mesh/mesh.c", "<cuda_runtime.h>", "cuda_runtime.h"),
        ("base/text.c", "<hwloc/helper.h>", "hwloc/helper.h"),
        ("solver/model.c", "<_hypre_parcsr_ls.h>", "hypre"),
        ("solver/model.c", '"tasks/leaky.h"', "tasks/leaky.h -> codelets/codelet.h -> starpu.h"),
        ("solver/model.c", '"solver/starbte_mpi.h"', "mpi.h"),
        ("solver/model/model.c", '"solver/run/run.h"', "above it"),
        ("solver/model/model.c", '"solver/case/yaml/node.h"', "may see YAML"),
        ("tools/cli/main.c", '"base/error.h"', "only solver/starbte.h"),
    ],
)
def test_violation_is_reported(tmp_path, file, header, cause):
    process = check(tmp_path, TREE | {file: f"\n#include {header}\n"})
    assert process.returncode == 1
    assert process.stdout.startswith(f"{file}:2: ")
    assert cause in process.stdout


@pytest.mark.parametrize(
    ("file", "cause"), [("solver/case.c", "belongs in solver/case/"), ("solver/new/new.c", "no place")]
)
def test_misplaced_file_is_reported(tmp_path, file, cause):
    process = check(tmp_path, TREE | {file: ""})
    assert process.returncode == 1
    assert cause in process.stdout


@pytest.mark.parametrize(("last_call", "status"), [("", 0), ("a();", 1)])
def test_a_circle_of_calls_is_found(tmp_path, last_call, status):
    (tmp_path / "starbte_objects.dir").mkdir()
    commands = []
    for name, call in zip("abc", ("b();", "c();", last_call), strict=True):
        (tmp_path / f"{name}.c").write_text(f"void a(void), b(void), c(void); void {name}(void) {{ {call} }}")
        command = f"cc -o starbte_objects.dir/{name}.o -c {name}.c"
        subprocess.run(command.split(), cwd=tmp_path, check=True)
        commands.append({"directory": str(tmp_path), "command": command, "file": f"{name}.c"})
    (tmp_path / "compile_commands.json").write_text(json.dumps(commands))
    process = subprocess.run(
        [sys.executable, ROOT / "tools/check_calls.py", tmp_path], capture_output=True, text=True
    )
    assert process.returncode == status
    assert all(f"{name}.c" in process.stdout for name in "abc") == bool(status)
