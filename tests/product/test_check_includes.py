"""tools/check_includes.py catches each kind of violation."""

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
        ("tools/cli/main.c", '"base/error.h"', "only solver/starbte.h"),
    ],
)
def test_violation_is_reported(tmp_path, file, header, cause):
    process = check(tmp_path, TREE | {file: f"\n#include {header}\n"})
    assert process.returncode == 1
    assert process.stdout.startswith(f"{file}:2: ")
    assert cause in process.stdout
