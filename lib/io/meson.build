lib_sources += files('file.c')

subdir('formats')
