lib_sources += files('cross_denoiser.c', 'linear_schedule.c', 'denoiser.c', 'loss.c', 'reverse.c', 'tilt.c')
