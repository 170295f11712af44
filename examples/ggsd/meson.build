# The library is found relative to the command, so an installed tree works wherever it lies.
to_prefix = '$ORIGIN'
foreach directory : get_option('bindir').split('/')
  to_prefix = to_prefix / '..'
endforeach

command_dependencies = [ggsd_dep, dependency('jansson'), cc.find_library('m')]
command_parts = static_library(
  'command',
  'arguments.c', 'blas_threads.c', 'conditions.c', 'graph_files.c', 'help.c', 'output.c',
  'overwrite.c', 'progress.c', 'saving.c', 'values.c',
  'convert.c', 'dataset.c', 'draw.c', 'encode.c', 'info.c', 'sample.c', 'score.c', 'train.c',
  dependencies: command_dependencies,
)

ggsd_command = executable(
  'ggsd', 'main.c',
  link_whole: command_parts,
  dependencies: command_dependencies,
  install: true,
  install_dir: in_wheel ? library_directory : get_option('bindir'),
  install_rpath: in_wheel ? '$ORIGIN' : to_prefix / get_option('libdir'),
  install_tag: 'runtime',
)

man_page = []
if meson.can_run_host_binaries()
  man_page = custom_target(
    'ggsd.1',
    output: 'ggsd.1',
    command: [ggsd_command, '--man'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
    install_tag: 'man',
  )
endif
