# Release 0.1.0 wrote the results beside this file, with solver.max_sweeps=3. Never write them again.
mesh: {box: {size: [2e-7, 1e-7], cells: [4, 3]}}
materials:
  silicon: {builtin: silicon}
boundaries:
  xmin: {type: isothermal, temperature: 300}
  xmax: {type: flux, heat_flux: 1e8}
  ymin: {type: specular}
default_boundary: {type: diffuse}
sources: [{power_density: 1e15}]
probes: {middle: [1.5e-7, 5e-8]}
solver: {equation: fourier}
