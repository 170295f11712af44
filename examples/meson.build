subdir('ggsd')

mpi = dependency('mpi', language: 'c', required: false)
mpi_command = []
if mpi.found() and not in_wheel
  mpi_command = executable(
    'ggsd-mpi', 'mpi/main.c',
    objects: ggsd_command.extract_objects(
      'arguments.c', 'blas_threads.c', 'graph_files.c', 'help.c', 'output.c', 'progress.c',
      'overwrite.c', 'saving.c', 'train.c', 'values.c',
    ),
    dependencies: [ggsd_dep, mpi, dependency('jansson'), cc.find_library('m')],
    install: true,
    install_rpath: to_prefix / get_option('libdir'),
    install_tag: 'runtime',
  )
endif

# The library looks for the ready models beside itself, in the build tree too.
install_subdir(
  'models',
  install_dir: library_directory / 'ggsd-models',
  strip_directory: true,
  install_tag: 'runtime',
)
run_command(
  'ln', '-sfn', meson.current_source_dir() / 'models', meson.project_build_root() / 'lib/ggsd-models',
  check: true,
)
