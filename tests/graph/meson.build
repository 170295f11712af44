foreach name : ['attributes', 'graph', 'molecules', 'formats', 'round_trips']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [internal_dep, cmocka]))
endforeach
