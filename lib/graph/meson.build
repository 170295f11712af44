lib_dependencies += [dependency('qhull_r'), cc.find_library('planarity', has_headers: 'planarity/graph.h')]
lib_sources += files(
  'attributes.c', 'basis.c', 'bridges.c', 'components.c', 'delaunay.c', 'families.c', 'forest.c',
  'graph.c', 'planarity.c', 'set.c', 'texture.c',
)
