lib_dependencies += dependency('hdf5', version: '>= 1.10.5', method: 'pkg-config', include_type: 'system')
lib_sources += files('file.c', 'identify.c', 'ready_models.c', 'seal.c', 'spectra.c', 'store.c')

subdir('formats')
