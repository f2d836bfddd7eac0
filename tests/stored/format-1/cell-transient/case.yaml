# Release 0.1.0 wrote the results beside this file, with time.end=2e-11. Never write them again.
mesh: {file: cell.msh, scale: 2e-8}
materials:
  silicon: {builtin: silicon, bands: 2, regions: film}
  oxide: {gray: {velocity: 3000, relaxation_time: 2e-12, heat_capacity: 1.6e6}, regions: cap}
boundaries:
  left: {type: periodic, partner: right, temperature_jump: 1}
  bottom: {type: specular}
  top: {type: diffuse, specularity: 0.5}
angles: {polar: 2, azimuthal: 2}
probes: {film: [1e-8, 1e-8], cap: [3e-8, 3e-8]}
time: {end: 4e-11, step: 1e-11, initial_temperature: 300}
