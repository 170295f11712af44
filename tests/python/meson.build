# Python would have to load a sanitizer before all else, and then leaks by design.
if get_option('b_sanitize') == 'none'
  test(
    'python', python,
    args: [pytest, meson.current_source_dir()],
    env: {
      'GGSD': ggsd_command.full_path(),
      'GGSD_LIBRARY': libggsd.full_path(),
      'PYTHONPATH': meson.project_source_root() / 'lib/python',
      'PYTHONDONTWRITEBYTECODE': '1',
    },
    depends: ggsd_command,
    timeout: 90,
  )
endif
