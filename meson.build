project(
  'libggsd', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGGSD_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wvla', '-Wmissing-prototypes',
  language: 'c',
)

public_include = include_directories('include')
install_headers('include/ggsd.h')

# In a wheel the library, the command and the models all lie in the package's directory.
in_wheel = get_option('wheel')
library_directory = get_option('libdir')
if in_wheel
  library_directory = import('python').find_installation().get_install_dir(pure: false) / 'ggsd'
  subdir('lib/python')
endif

subdir('cuda')
subdir('lib')
subdir('pkgconfig')
subdir('examples')
if get_option('tests')
  subdir('tests')
endif
