lib_sources += files('atom.c', 'molecule.c')
