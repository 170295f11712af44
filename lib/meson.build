private_include = [public_include, include_directories('.')]

# Each module adds to these.
lib_sources = []
lib_dependencies = [cc.find_library('m'), dependency('threads')]
lib_parts = []

foreach module : ['core', 'graph', 'chemistry', 'io', 'spectral', 'metrics', 'picture', 'nn', 'cpu', 'check', 'diffusion', 'predictor', 'model']
  subdir(module)
endforeach

# Tests link this archive to reach hidden functions.
internal = static_library(
  'ggsd-internal', lib_sources,
  include_directories: private_include,
  dependencies: lib_dependencies,
  link_whole: lib_parts,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
internal_dep = declare_dependency(
  link_with: internal,
  include_directories: private_include,
  dependencies: lib_dependencies,
)

only_public_symbols = '-Wl,--version-script=' + meson.current_source_dir() / 'ggsd.map'

libggsd = shared_library(
  'ggsd',
  link_whole: internal,
  dependencies: lib_dependencies,
  link_args: only_public_symbols,
  link_depends: 'ggsd.map',
  kwargs: in_wheel ? {} : {'version': meson.project_version()},  # a wheel can't hold links
  install: true,
  install_dir: library_directory,
)
ggsd_dep = declare_dependency(link_with: libggsd, include_directories: public_include)
meson.override_dependency('ggsd', ggsd_dep)

if have_cuda
  cuda_module = shared_library(
    'ggsd-cuda', cuda_kernels,
    link_whole: cuda_host,
    dependencies: [cuda_headers, cuda_libraries],
    link_args: only_public_symbols,
    link_depends: 'ggsd.map',
    install: true,
    install_dir: library_directory,
    install_rpath: ':'.join(cuda_directories),
  )
endif
