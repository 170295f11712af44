# lib/meson.build links the module, so that it lies beside libggsd in the build tree too.
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()
if not have_cuda
  subdir_done()
endif

cuda_root = import('fs').parent(import('fs').parent(nvcc.full_path()))
cuda_directories = [cuda_root / 'lib64', cuda_root / 'lib']
cuda_flags = ['-isystem', cuda_root / 'include']
cuda_libraries = [cc.find_library('stdc++', required: get_option('cuda'))]
have_cuda = cuda_libraries[0].found()
foreach name, header : {'cudart': 'cuda_runtime_api.h', 'cublasLt': 'cublasLt.h', 'cudnn': 'cudnn.h'}
  cuda_libraries += cc.find_library(name, dirs: cuda_directories, required: get_option('cuda'))
  have_cuda = (have_cuda and cuda_libraries[-1].found()
    and cc.has_header(header, args: cuda_flags, required: get_option('cuda')))
endforeach
# This came with CUDA 12.5.
have_cuda = have_cuda and cc.has_header_symbol(
  'cuda_runtime_api.h', 'cudaGetDriverEntryPointByVersion',
  args: cuda_flags, required: get_option('cuda'),
)
if not have_cuda
  subdir_done()
endif

cuda_headers = declare_dependency(
  compile_args: cuda_flags,
  include_directories: [public_include, include_directories('.', '../lib')],
  dependencies: [cc.find_library('m'), dependency('threads')],
)

# Tests link this same archive to stand-ins for the kernels' launcher and the vendor's libraries.
cuda_host = static_library(
  'ggsd-cuda-host',
  'device.c', 'lane.c', 'linear.c', 'norm.c', 'ops.c', 'product.c', 'replay.c', 'update.c',
  '../lib/core/memory.c',
  dependencies: cuda_headers,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

cuda_kernels = custom_target(
  'cuda-kernels',
  input: 'kernels.cu',
  output: 'kernels.o',
  depfile: 'kernels.d',
  command: [
    nvcc, '-c', '@INPUT@', '-o', '@OUTPUT@', '-MD', '-MF', '@DEPFILE@', '-O3', '-lineinfo',
    '-gencode=arch=compute_80,code=[sm_80,compute_80]',
    '-gencode=arch=compute_90,code=[sm_90,compute_90]',
    '-Xcompiler=-fPIC,-fvisibility=hidden',
    '-I', meson.current_source_dir(), '-I', meson.project_source_root() / 'lib',
    get_option('werror') ? ['-Werror=all-warnings'] : [],
  ],
)
