lib_dependencies += [dependency('lapacke'), cc.find_library('planarity', has_headers: 'planarity/graph.h')]
lib_sources += files(
  'block_model.c', 'canonical.c', 'classifier.c', 'descriptors.c', 'eigen.c', 'fidelity.c',
  'graphlets.c', 'labelling.c', 'logistic.c', 'mmd.c', 'novelty.c', 'partition.c', 'planarity.c',
  'scores.c', 'twisted.c', 'validity.c', 'wavelets.c',
)
