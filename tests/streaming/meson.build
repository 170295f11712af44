# The wrappers stand in for a file system with no unnamed files, and for a full disk or memory.
test(
  'writers',
  executable(
    'test_writers', 'test_writers.c',
    dependencies: [internal_dep, cmocka],
    link_args: '-Wl,--wrap=openat64,--wrap=fsync,--wrap=syncfs,--wrap=memory_new,--wrap=memory_reserve',
  ),
  timeout: 60,
)

foreach name : ['sampling', 'outputs']
  test(
    'streaming-' + name, python,
    args: [pytest, files('test_@0@.py'.format(name))],
    env: cli_environment + {'PYTHONPATH': meson.project_source_root() / 'tests/cli'},
    depends: ggsd_command,
    timeout: 90,
  )
endforeach
