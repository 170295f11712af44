lib_dependencies += dependency('lapacke')
lib_sources += files('spectra.c', 'spectral.c', 'threshold.c')
