lib_sources += files('contents.c', 'formats.c', 'read.c', 'reader.c', 'table.c', 'text.c', 'write.c')

lib_sources += files('graph6_parse.c', 'graph6_print.c')
