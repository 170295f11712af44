lib_dependencies += [dependency('expat'), dependency('minizip', include_type: 'system'), dependency('zlib')]

# What the formats share.
lib_sources += files(
  'bundle.c', 'columns.c', 'contents.c', 'document.c', 'document_choose.c', 'document_finish.c',
  'formats.c', 'gzip.c', 'ids.c', 'lists.c', 'plan.c', 'read.c', 'reader.c', 'sink.c', 'spool.c',
  'table.c', 'text.c', 'write.c', 'zip.c',
)

lib_sources += files(
  'dot.c', 'edges_columns.c', 'edges_parse.c', 'edges_print.c', 'gml_parse.c', 'gml_print.c',
  'graph6_parse.c', 'graph6_print.c', 'graphml_parse.c', 'graphml_print.c', 'hdf5_parse.c',
  'hdf5_print.c', 'matrix_market.c', 'molecules_parse.c', 'molecules_print.c', 'smiles_parse.c',
  'smiles_print.c', 'tu_read.c', 'tu_write.c',
)
