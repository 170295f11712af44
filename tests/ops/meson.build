openblas = dependency('openblas', include_type: 'system')
check_ops = executable(
  'check_ops',
  'bench.c', 'main.c', 'reference.c', 'reference_blocks.c', 'reference_shape.c',
  'reference_step.c', 'test_chance.c', 'test_ops.c', 'test_planner.c',
  dependencies: [internal_dep, openblas],
)
test('ops', check_ops, timeout: 300)
benchmark('ops', check_ops, args: '--bench')
