lib_sources += files('device.c')
