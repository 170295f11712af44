subdir('ggsd')

mpi = dependency('mpi', language: 'c', required: false, include_type: 'system')
mpi_command = []
if mpi.found() and not in_wheel
  mpi_command = executable(
    'ggsd-mpi', 'mpi/main.c',
    link_whole: command_parts,
    dependencies: [command_dependencies, mpi],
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
