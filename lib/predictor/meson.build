lib_sources += files('decode.c', 'loss.c', 'network.c', 'scene.c')
