lib_dependencies += dependency('hdf5', version: '>= 1.10.5', method: 'pkg-config', include_type: 'system')
lib_sources += files('file.c', 'identify.c', 'ready_models.c', 'seal.c', 'spectra.c', 'store.c')

# For outputs that are written piece by piece.
lib_sources += files('output.c', 'scratch.c', 'spectra_write.c', 'store_driver.c', 'store_stream.c')

subdir('formats')
