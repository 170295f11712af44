foreach name : ['attributes', 'graph', 'molecules', 'formats']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [internal_dep, cmocka]))
endforeach
