# Version 0.1.0 wrote checkpoint.bin at time 0.5. Never write it again: later releases must open it.
# That version sampled the start's hot layer, and so chose another reference temperature than its true mean.
mesh: {box: {size: [1], cells: [4]}}
materials:
  solid: {gray: {velocity: 1, relaxation_time: 1, heat_capacity: 1}}
default_boundary: {type: diffuse}
angles: {polar: 1}
sources: [{power_density: "0.4 < x && x < 0.41 ? 100 : 0", modulation: t > 0.5}]
time: {end: 1, step: 0.25, initial_temperature: "x < 0.1 ? 301 : 300"}
