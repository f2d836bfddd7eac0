# The conductivity of a silicon nanowire 40 nm wide, from its section alone. The wire's own is the one
# "of the solid"; the effective one is over the box around it.
#
#   gmsh -2 examples/nanowire/nanowire.geo
#   starbte run examples/nanowire/nanowire.yaml
#
# For a smoother surface, add  --set boundaries.surface.specularity=0.5

mesh: {file: nanowire.msh, scale: 1e-9}

materials:
  silicon: {builtin: silicon}

gradient: [0, 0, 1e6] # K/m, along the wire

boundaries:
  surface: {type: diffuse, specularity: 0}
