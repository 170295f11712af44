lib_sources += files('formats.c', 'graph6_parse.c', 'graph6_print.c')
