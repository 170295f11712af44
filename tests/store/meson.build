foreach name : ['file', 'graph_file', 'spectral', 'store']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [internal_dep, cmocka]))
endforeach
