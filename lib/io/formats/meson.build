lib_sources += files('contents.c', 'formats.c', 'read.c', 'reader.c', 'table.c', 'text.c', 'write.c')

lib_sources += files('graph6_parse.c', 'graph6_print.c')
lib_sources += files('columns.c', 'hdf5_graphs.c')
lib_sources += files('molecules_parse.c', 'molecules_print.c', 'smiles_parse.c', 'smiles_print.c')
