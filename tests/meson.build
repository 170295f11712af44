cmocka = dependency('cmocka')

foreach area : ['graph', 'metrics', 'store', 'ops', 'model', 'cli', 'bench']
  subdir(area)
endforeach
