lib_sources += files('cases.c', 'step.c', 'trial.c')
