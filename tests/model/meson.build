# Each of these runs for both presets.
foreach name : ['training', 'sampling', 'conditioning', 'spectra', 'rules', 'attributes']
  foreach suffix, preset : {'': 'GGSD_PRESET_DEFAULT', '-paper': 'GGSD_PRESET_PAPER'}
    program = executable(
      'test_' + name + suffix, 'test_@0@.c'.format(name),
      c_args: '-DPRESET=' + preset,
      dependencies: [internal_dep, cmocka],
    )
    test(name + suffix, program, timeout: 60)
  endforeach
endforeach

paper = {'c_args': '-DPRESET=GGSD_PRESET_PAPER', 'dependencies': [internal_dep, cmocka]}
test('paper', executable('test_paper', 'test_paper.c', kwargs: paper), timeout: 60)

foreach name : ['scene', 'large', 'survey', 'tuning']
  program = executable(
    'test_' + name, 'test_@0@.c'.format(name),
    c_args: '-DPRESET=GGSD_PRESET_DEFAULT',
    dependencies: [internal_dep, cmocka],
  )
  test(name, program, timeout: 60)
endforeach

# It takes the python3 that is on the path when it runs, and is skipped if that has no PyTorch.
test(
  'paper-torch', find_program('test_paper_torch.py'),
  args: executable('paper_numbers', 'paper_numbers.c', kwargs: paper),
  timeout: 60,
)
