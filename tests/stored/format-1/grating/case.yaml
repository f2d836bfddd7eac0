# checkpoint.bin was written at time 0.048, in format 1. Never write it again: later releases must open it.
mesh: {box: {size: [1], cells: [50]}}
materials:
  solid: {gray: {velocity: 1, relaxation_time: 1, heat_capacity: 1}}
boundaries:
  xmin: {type: periodic, partner: xmax}
angles: {polar: 3}
probes: {crest: [0]}
time: {end: 0.24, step: 0.024, initial_temperature: cos(2*pi*x)}
