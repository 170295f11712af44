lib_dependencies += dependency('lapacke')
lib_sources += files(
  'dense.c', 'factor.c', 'frame.c', 'laplacian.c', 'lobpcg.c', 'panel.c', 'sparse.c', 'spectra.c',
  'spectral.c', 'threshold.c',
)
