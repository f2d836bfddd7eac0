"""What the tests of the Python package share."""

import os
import sys

import numpy as np

from cases import box, slab
from harness import ROOT

CORE = {"cpus": 1, "gpus": 0}
TIGHT = {"solver.tolerance": 1e-11}
PACKAGE = {"PYTHONPATH": os.pathsep.join([str(ROOT / "tools/python"), *sys.path])}


def bar(cells=20, **more):
    """A metre of unit conductivity and heat capacity, between walls at 1 and 0 K."""
    return slab(box(cells), {"conductivity": 1, "heat_capacity": 1}, **more)


def run_script(starbte, text, *arguments, env=None, **settings):
    """In an interpreter of its own."""
    script = starbte.write("script.py", text)
    return starbte(script, *arguments, program=sys.executable, env=PACKAGE | (env or {}), **settings)


def without_times(summary):
    """Or anything else that differs from one run to the next."""
    run = {key: value for key, value in summary["run"].items() if key not in ("workers", "bytes_moved")}
    return summary | {"seconds": summary["seconds"].keys(), "run": run}


def leaves(tree, path=()):
    if not isinstance(tree, dict | list):
        yield path, tree
        return
    for key, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield from leaves(branch, (*path, key))


def assert_same_summary(found, expected, share):
    """Where workers add up in any order. The residual and the imbalance are themselves rounding errors."""
    found, expected = (dict(leaves(without_times(summary))) for summary in (found, expected))
    assert found.keys() == expected.keys()
    for path, value in expected.items():
        if not isinstance(value, float):
            assert found[path] == value, path
        elif path[0] not in ("residual", "energy_imbalance"):
            alike = [
                abs(other)
                for keys, other in expected.items()
                if keys[-1] == path[-1] and isinstance(other, float)
            ]
            np.testing.assert_allclose(found[path], value, rtol=0, atol=share * max(alike), err_msg=str(path))
