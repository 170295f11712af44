lib_dependencies += dependency('jansson')
lib_sources += files(
  'checkpoint.c', 'corpus.c', 'defaults.c', 'device.c', 'file.c', 'forger.c', 'learner.c', 'model.c',
  'request.c', 'sampler.c', 'train.c',
)
