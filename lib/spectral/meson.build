lib_dependencies += dependency('lapacke')
lib_sources += files('spectral.c')
