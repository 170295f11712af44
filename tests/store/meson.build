# released/N holds files of format version N as a release wrote them. They are never written again.
released_dep = declare_dependency(
  compile_args: '-DRELEASED="@0@"'.format(meson.current_source_dir() / 'released'),
  link_with: static_library('entries', 'entries.c', dependencies: internal_dep),
  dependencies: internal_dep,
)

foreach name : ['file', 'graph_file', 'model_file', 'sparse', 'spectral', 'store']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [released_dep, cmocka]))
endforeach
