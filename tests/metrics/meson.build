foreach name : ['eigen', 'isomorphism', 'estimates', 'labels', 'scores', 'protocol']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [internal_dep, cmocka]),
    workdir: meson.project_source_root(),
  )
endforeach
