# Heat conduction along a silicon film 100 nm thick, whose rough surfaces cut the long free paths short.
#
#   starbte run examples/film/film.yaml
#
# For smoother surfaces, add  --set default_boundary.specularity=0.5

# The mesh runs across the film, and the heat flows along it.
mesh:
  box: {size: [100e-9], cells: [50]}

materials:
  silicon: {builtin: silicon}

gradient: [0, 1e6, 0] # K/m

default_boundary: {type: diffuse, specularity: 0}
