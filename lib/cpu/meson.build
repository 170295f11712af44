lib_sources += files('bands.c', 'cpu.c')

cpu_variants = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mpopcnt']
  avx512 = avx2 + ['-mavx512f', '-mavx512dq', '-mavx512bw', '-mavx512vl', '-mprefer-vector-width=512']
  cpu_variants += {'avx2': avx2, 'avx512': avx512, 'avx512bf16': avx512 + ['-mavx512bf16']}
endif

# Sanitized kernels keep their checks of bounds and arithmetic. The rest would triple their time.
sanitized_flags = []
if get_option('b_sanitize').contains('address')
  sanitized_flags = [
    '-O2', '-fno-sanitize-address-use-after-scope',
    '-fno-sanitize=pointer-overflow,null,alignment,object-size',
  ]
endif

foreach name, flags : cpu_variants
  lib_parts += static_library(
    'kernels-' + name, 'kernels.c',
    c_args: flags + sanitized_flags + ['-DCPU_TABLE=cpu_table_' + name, '-ffp-contract=fast', '-fno-math-errno'],
    include_directories: private_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
endforeach
