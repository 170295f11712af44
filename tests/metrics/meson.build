foreach name : ['eigen', 'isomorphism', 'labels', 'large', 'scores', 'protocol']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [internal_dep, cmocka]),
    workdir: meson.project_source_root(),
  )
endforeach

test(
  'no_memory',
  executable(
    'test_no_memory', 'test_no_memory.c',
    dependencies: [internal_dep, cmocka],
    link_args: '-Wl,--wrap=memory_new,--wrap=memory_new_aligned,--wrap=memory_reserve',
  ),
)
