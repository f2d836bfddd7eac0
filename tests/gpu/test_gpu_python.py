"""The Python package on a GPU, which it shares with another library."""

import json

import pytest

from cases import BANDS, box, slab, switched_on, thin_case
from harness import TIGHT
from scripting import assert_same_summary, run_script

pytestmark = pytest.mark.usefixtures("gpu")


@pytest.mark.parametrize("is_transient", [False, True])
def test_the_summary_is_the_commands(starbte, is_transient):
    case = thin_case(starbte, "triangle")
    expected = starbte.solve(switched_on(case, 1e-11) if is_transient else case, *TIGHT, cpus=0, gpus=1)
    script = """
import json, starbte
model = starbte.Model("case.yaml", settings={"solver.tolerance": 1e-11})
model.solve(cpus=1, gpus=0)
print(json.dumps(model.solve(cpus=0, gpus=1).summary))
"""
    summary = json.loads(run_script(starbte, script).stdout)
    assert summary["run"]["cuda_workers"] == 1
    assert_same_summary(summary, expected.summary, 1e-8)


def test_another_library_keeps_its_memory_and_may_take_the_rest(starbte):
    """CUDA's driver stands for that library. It leaves less than the large case's angular field."""
    small = slab(box(8, 8, size=1e-7), {"table": BANDS.tolist()}, angles={"polar": 2})
    large = small | {"mesh": box(200, 200, size=1e-7), "angles": {"polar": 10, "azimuthal": 16}}
    script = f"""
import starbte
from ctypes import CDLL, byref, c_double, c_size_t, c_void_p
cuda, context = CDLL("libcuda.so.1"), c_void_p()
assert cuda.cuInit(0) == 0
assert cuda.cuDevicePrimaryCtxRetain(byref(context), 0) == cuda.cuCtxSetCurrent(context) == 0

def allocate(size):
    assert cuda.cuMemAlloc_v2(byref(pointer := c_void_p()), c_size_t(size)) == 0
    return pointer

def free_bytes():
    assert cuda.cuMemGetInfo_v2(byref(free := c_size_t()), byref(c_size_t())) == 0
    return free.value

def solve(case):
    return starbte.Model(case).solve(cpus=0, gpus=1).summary["temperature"]["mean"]

treasure, found = allocate(8), c_double()
cuda.cuMemcpyHtoD_v2(treasure, byref(c_double(42)), c_size_t(8))
assert abs(solve({small}) - 0.5) < 1e-6
hoard = allocate(free_bytes() - 10**9)
assert abs(solve({small}) - 0.5) < 1e-6
assert abs(solve(large := {switched_on(large, 1e-13, 1, start=0.5)}) - 0.5) < 1e-6
cuda.cuMemFree_v2(hoard)
before = free_bytes()
assert abs(solve(large) - 0.5) < 1e-6
starbte.stop_workers()
assert free_bytes() > before - 10**8
assert cuda.cuMemcpyDtoH_v2(byref(found), treasure, c_size_t(8)) == 0
print(found.value)
"""
    assert run_script(starbte, script).stdout == "42.0\n"
