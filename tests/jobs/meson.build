foreach name : ['batches', 'fine_tuning', 'memory', 'ranks', 'roll_back', 'subgraphs', 'trial']
  program = executable(
    'test_' + name, 'test_@0@.c'.format(name),
    c_args: '-DPRESET=GGSD_PRESET_DEFAULT',
    dependencies: [internal_dep, cmocka],
  )
  test(name, program, timeout: 60)
endforeach

foreach name : ['kills', 'limits', 'mpi']
  test(
    'jobs-' + name, python,
    args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', files('test_@0@.py'.format(name))],
    env: cli_environment + {'PYTHONPATH': meson.project_source_root() / 'tests/cli'},
    depends: [ggsd_command, mpi_command],
    timeout: 90,
  )
endforeach
