# Heat conduction across a silicon film 100 nm thick, where the conductivity is well below the bulk's.
#
#   starbte check examples/slab/slab.yaml
#   starbte run examples/slab/slab.yaml
#
# For another thickness, add  --set mesh.box.size=1e-6 --set probes=

mesh:
  box: {size: [100e-9], cells: [100]}

materials:
  silicon: {builtin: silicon}

boundaries:
  xmin: {type: isothermal, temperature: 301}
  xmax: {type: isothermal, temperature: 300}

probes:
  hot_wall: [0] # below 301 K: the temperature jumps at the wall
  centre: [50e-9]
