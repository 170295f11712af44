lib_sources += files(
  'contest.c', 'decode.c', 'draft.c', 'loss.c', 'nearest.c', 'network.c', 'one_shot.c',
  'placement.c', 'planarise.c', 'ppgn.c', 'repair.c', 'rules.c', 'scene.c', 'steer.c', 'top_up.c',
)
