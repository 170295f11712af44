lib_sources += files('contest.c', 'one_shot.c', 'ppgn.c', 'decode.c', 'loss.c', 'network.c', 'placement.c', 'scene.c')
