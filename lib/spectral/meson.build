lib_dependencies += dependency('lapacke')
lib_sources += files('basis.c', 'spectra.c', 'spectral.c', 'threshold.c')
