lib_dependencies += dependency('jansson')
lib_sources += files(
  'batches.c',
  'checkpoint.c', 'codebook.c', 'codebook_learn.c', 'corpus.c', 'defaults.c', 'device.c', 'file.c',
  'file_attributes.c', 'forger.c', 'group.c', 'learner.c', 'model.c', 'plan.c', 'profiles.c',
  'request.c', 'sampler.c', 'scale.c', 'train.c',
)
