"""How closely a GPU agrees with a CPU: to rounding, unless that lets one stop a sweep before the other."""

import functools

import harness

assert_agree = functools.partial(harness.assert_agree, share=1e-10)  # ten times the tolerance of TIGHT
