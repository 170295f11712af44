lib_sources += files('denoiser.c', 'loss.c', 'reverse.c')
