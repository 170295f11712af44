lib_dependencies += dependency('jansson')
lib_sources += files(
  'batches.c', 'checkpoint.c', 'codebook.c', 'codebook_learn.c', 'corpus.c', 'defaults.c',
  'device.c', 'file.c', 'file_attributes.c', 'footprint.c', 'forger.c', 'group.c', 'inherit.c',
  'learner.c', 'model.c', 'plan.c', 'prepare.c', 'preview.c', 'profiles.c', 'request.c', 'roles.c',
  'sampler.c', 'scale.c', 'subgraphs.c', 'survey.c', 'team.c', 'textures.c', 'train.c',
  'train_options.c', 'trial.c', 'tuning.c', 'tuning_knobs.c', 'tuning_steer.c',
)
