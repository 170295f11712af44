lib_sources += files('graph.c', 'set.c')
