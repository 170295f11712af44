subdir('ggsd')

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
