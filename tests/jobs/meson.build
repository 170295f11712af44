foreach name : ['batches']
  program = executable(
    'test_' + name, 'test_@0@.c'.format(name),
    c_args: '-DPRESET=GGSD_PRESET_DEFAULT',
    dependencies: [internal_dep, cmocka],
  )
  test(name, program, timeout: 60)
endforeach
