lib_dependencies += dependency('qhull_r')
lib_sources += files('delaunay.c', 'families.c', 'graph.c', 'set.c')
