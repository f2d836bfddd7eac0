"""How closely a GPU agrees with a CPU: as closely as each has converged, since they round differently."""

import functools

import harness

assert_agree = functools.partial(harness.assert_agree, share=1e-10)  # ten times the tolerance of TIGHT
