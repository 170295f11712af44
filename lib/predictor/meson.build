lib_sources += files('decode.c', 'loss.c', 'network.c', 'placement.c', 'scene.c')
