lib_sources += files('atom.c', 'draft.c', 'kekulise.c', 'molecule.c', 'rings.c')
