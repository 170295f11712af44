# LAPACKE is there for its header. Calling OpenBLAS's own LAPACK spares each start four libraries.
lib_dependencies += [dependency('openblas', include_type: 'system'), dependency('lapacke')]
lib_sources += files(
  'dense.c', 'eigen.c', 'factor.c', 'frame.c', 'laplacian.c', 'lobpcg.c', 'panel.c', 'sparse.c',
  'spectra.c', 'spectral.c', 'threshold.c', 'twisted.c',
)
