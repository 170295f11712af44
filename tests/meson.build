cmocka = dependency('cmocka')

# The system's Python comes first, as it is the one that sees the system's h5py and networkx.
python = find_program('/usr/bin/python3', 'python3')
pytest = ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider']

# The sanitizers get an exit code that no test expects.
add_test_setup(
  'default',
  is_default: true,
  timeout_multiplier: get_option('b_sanitize') == 'none' ? 2 : 8,
  env: {
    'ASAN_OPTIONS': 'exitcode=99',
    'UBSAN_OPTIONS': 'exitcode=99:halt_on_error=1:print_stacktrace=1',
    'OPENBLAS_NUM_THREADS': '1',
  },
)

foreach area : [
  'graph', 'metrics', 'picture', 'store', 'ops', 'cuda', 'model', 'cli', 'fuzz', 'python', 'safety',
  'jobs', 'streaming', 'bench',
]
  subdir(area)
endforeach
