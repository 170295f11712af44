lib_sources += files('atom.c', 'kekulise.c', 'molecule.c', 'outline.c', 'rings.c')
