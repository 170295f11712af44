cli_environment = {
  'GGSD': ggsd_command.full_path(),
  'GGSD_BUILD': meson.project_build_root(),
  'GGSD_SANITIZE': get_option('b_sanitize'),
  'PYTHONDONTWRITEBYTECODE': '1',
}

cli_tests = ['usage', 'graphs', 'formats', 'molecules', 'pictures', 'models', 'install']
if get_option('b_sanitize') == 'none'
  cli_tests += ['ready', 'docs'] # slow, and they reach no other code than the rest
endif

foreach name : cli_tests
  test(
    'cli-' + name, python,
    args: [pytest, files('test_@0@.py'.format(name))],
    env: cli_environment,
    depends: [ggsd_command, man_page],
    timeout: 90,
  )
endforeach
