foreach name : ['training', 'sampling', 'conditioning', 'spectra']
  test(name, executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [internal_dep, cmocka]), timeout: 60)
endforeach
