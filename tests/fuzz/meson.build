targets = static_library('fuzz-targets', 'graph_files.c', 'stored_files.c', 'targets.c', dependencies: released_dep)
replay = executable('replay', 'replay.c', link_with: targets, dependencies: released_dep)

foreach name : ['bundles', 'data_files', 'edges', 'gml', 'graph6', 'graphml', 'matrix_market', 'model_file', 'molecules']
  test('fuzz-' + name, replay, args: [name, files('corpus' / name + '.txt')])
endforeach

# tests/fuzz/run builds it, with clang.
executable(
  'fuzzer', 'libfuzzer.c',
  link_with: targets,
  dependencies: released_dep,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
