# A transient thermal grating in silicon. Two crossed laser pulses leave a temperature that varies as a cosine,
# with a period of 1 um. It fades more slowly than Fourier's law says, since long free paths span the period.
#
#   starbte run examples/grating/grating.yaml
#
# grating-results/probes.csv has the decay of the crest.

mesh:
  box: {size: [1e-6], cells: [60]}

materials:
  silicon: {builtin: silicon}

boundaries:
  xmin: {type: periodic, partner: xmax}

time:
  end: 1e-9
  step: 2e-11
  initial_temperature: 300 + cos(2 * pi * x / 1e-6)

probes:
  crest: [0]
  trough: [0.5e-6]
