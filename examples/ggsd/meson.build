# The library is found relative to the command, so an installed tree works wherever it lies.
to_prefix = '$ORIGIN'
foreach directory : get_option('bindir').split('/')
  to_prefix = to_prefix / '..'
endforeach

ggsd_command = executable(
  'ggsd',
  'arguments.c', 'blas_threads.c', 'conditions.c', 'main.c', 'output.c', 'progress.c', 'values.c',
  'graph_files.c',
  'convert.c', 'dataset.c', 'encode.c', 'info.c', 'sample.c', 'score.c', 'train.c',
  dependencies: [ggsd_dep, dependency('jansson'), cc.find_library('m')],
  install: true,
  install_rpath: to_prefix / get_option('libdir'),
)
