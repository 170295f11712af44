lib_sources += files('cases.c', 'runs.c', 'self_check.c', 'step.c', 'trial.c')
lib_dependencies += cc.find_library('dl')
