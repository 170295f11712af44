executable('bench_sampling', 'sampling.c', dependencies: ggsd_dep)
executable('bench_estimates', 'estimates.c', dependencies: internal_dep)
executable('bench_features_task', 'features_task.c', dependencies: ggsd_dep)

# The same machine code under the same name, for features.py to load in the library's place.
if host_machine.cpu_family() == 'x86_64'
  shared_library(
    'ggsd', 'features_no_avx512.c',
    link_whole: internal,
    dependencies: lib_dependencies,
    link_args: [only_public_symbols, '-Wl,--wrap=__cpu_indicator_init'],
    version: meson.project_version(),
  )
endif
