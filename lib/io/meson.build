lib_dependencies += dependency('hdf5', version: '>= 1.10.5', method: 'pkg-config', include_type: 'system')
lib_sources += files(
  'file.c', 'identify.c', 'output.c', 'ready_models.c', 'scratch.c', 'seal.c', 'spectra_read.c',
  'spectra_write.c', 'store.c', 'store_driver.c', 'store_stream.c',
)

subdir('formats')
