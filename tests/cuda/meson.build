if not have_cuda
  subdir_done()
endif

# It has the driver's name, which is what libggsd looks for first.
stand_in = shared_library(
  'cuda',
  'stand_in/cublas.c', 'stand_in/cudnn.c', 'stand_in/driver.c', 'stand_in/kernels.c',
  'stand_in/memory.c', 'stand_in/streams.c',
  dependencies: [cuda_headers, openblas],
  soversion: 1,
)
stand_in_module = shared_library(
  'ggsd-cuda',
  link_whole: cuda_host,
  link_with: stand_in,
  dependencies: cuda_headers,
)
on_stand_in = environment()
on_stand_in.prepend('LD_LIBRARY_PATH', meson.current_build_dir())

test('cuda-ops', check_ops, args: 'cuda', env: on_stand_in, depends: stand_in_module, timeout: 300)
foreach name : ['device', 'model']
  test(
    'cuda-' + name,
    executable(
      'test_' + name, 'test_@0@.c'.format(name),
      link_with: stand_in,
      dependencies: [internal_dep, cmocka],
    ),
    depends: stand_in_module,
    timeout: 300,
  )
endforeach

test(
  'cuda-loading', python,
  args: ['-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider', files('test_loading.py')],
  env: {'GGSD_BUILD': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1'},
  depends: [ggsd_command, cuda_module, stand_in_module],
  timeout: 90,
)
