lib_dependencies += dependency('qhull_r')
lib_sources += files('attributes.c', 'delaunay.c', 'families.c', 'graph.c', 'set.c')
