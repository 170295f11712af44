lib_sources += files(
  'block_model.c', 'canonical.c', 'classifier.c', 'descriptors.c', 'distances.c', 'fidelity.c',
  'graphlets.c', 'identity.c', 'labelling.c', 'logistic.c', 'mmd.c', 'moments.c', 'novelty.c',
  'partition.c', 'scores.c', 'shapes.c', 'signature.c', 'validity.c', 'wavelets.c',
)
