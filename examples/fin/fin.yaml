# A FinFET at 10 uW, with its oxides, gate and contacts. A quarter of the heat leaves by the wiring above.
#
#   gmsh -3 examples/fin/fin.geo
#   starbte run examples/fin/fin.yaml

mesh: {file: fin.msh, scale: 1e-9}

materials:
  silicon: {builtin: silicon, regions: [body, hot_spot]}
  sio2: {conductivity: 1.4, regions: trench}
  hfo2: {conductivity: 1, regions: gate_oxide}
  metal: {conductivity: 40, regions: [gate, contacts]}

interfaces:
  - {between: [silicon, metal], conductance: 2e8}
  - {between: [silicon, sio2], conductance: 6e8}

boundaries:
  base: {type: isothermal, temperature: 300}
  gate_top: {type: convective, coefficient: 1e8, temperature: 300} # stands for the vias
  source_top: {type: convective, coefficient: 1e8, temperature: 300}
  drain_top: {type: convective, coefficient: 1e8, temperature: 300}
  symmetry: {type: specular}
default_boundary: {type: diffuse}

sources:
  - {region: hot_spot, power: 5e-6} # W, in this half
