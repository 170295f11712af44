lib_sources += files('batch.c', 'optimiser.c', 'plan.c', 'program.c', 'runner.c', 'spectral_norm.c', 'weights.c')
