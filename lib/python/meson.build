install_subdir(
  'ggsd',
  install_dir: library_directory,
  strip_directory: true,
  exclude_directories: '__pycache__',
  install_tag: 'runtime',
)
install_data('bin/ggsd', install_dir: get_option('bindir'), install_tag: 'runtime')
