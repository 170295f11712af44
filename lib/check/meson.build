lib_sources += files('cases.c', 'self_check.c', 'step.c', 'trial.c')
lib_dependencies += cc.find_library('dl')
