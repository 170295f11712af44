safety = {
  'c_args': [
    '-DPRESET=GGSD_PRESET_DEFAULT',
    '-DHEADER="@0@"'.format(meson.project_source_root() / 'include/ggsd.h'),
  ],
  'dependencies': [internal_dep, cmocka],
}

test('arguments', executable('test_arguments', 'test_arguments.c', kwargs: safety), timeout: 60)

watched = get_option('b_sanitize') == 'thread'
test(
  'threads',
  executable(
    'test_threads', 'test_threads.c', watched ? 'pool_order.c' : [],
    link_args: watched ? '-Wl,--wrap=pthreadpool_parallelize_1d' : [],
    kwargs: safety,
  ),
  timeout: 60,
)

# The allocator's caches and arenas would count as in use.
test(
  'cycles', executable('test_cycles', 'test_cycles.c', kwargs: safety),
  env: {'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1'},
  timeout: 60,
)

test(
  'no_memory',
  executable(
    'test_no_memory', 'test_no_memory.c',
    link_args: '-Wl,--wrap=memory_new,--wrap=memory_new_aligned,--wrap=memory_reserve',
    kwargs: safety,
  ),
  timeout: 120,
)

# The locale's source is in Debian's package "locales".
locale_test = executable('test_locale', 'test_locale.c', kwargs: safety)
in_german = {
  'env': {'TEST_LOCALES': meson.current_build_dir()},
  'depends': custom_target(
    output: 'de_DE',
    command: ['localedef', '-i', 'de_DE', '-f', 'ISO-8859-1', '@OUTPUT@'],
  ),
}
test('locale', locale_test, kwargs: in_german)

# It reads only the header, so no sanitizer has anything to watch.
if get_option('b_sanitize') == 'none'
  test('abi', python, args: [pytest, files('test_abi_record.py')])
endif
