library_sources += files('absent.c', 'vendors.c')

subdir('host')

# Only headers are needed, here and for CUDA: the libraries are opened at run time. `opencl` is the
# loader, for programs that call OpenCL themselves.
opencl = dependency('OpenCL', required: get_option('opencl').disabled() ? get_option('opencl') : false)
opencl_headers = opencl.partial_dependency(compile_args: true, includes: true)
has_opencl = get_option('opencl').allowed() and (
  cc.has_header('OpenCL/opencl.h', dependencies: opencl_headers)
  or cc.has_header('CL/cl.h', dependencies: opencl_headers, required: get_option('opencl'))
)
if has_opencl
  library_sources += files(
    'opencl/devices.c',
    'opencl/driver.c',
    'opencl/errors.c',
    'opencl/memory.c',
    'opencl/programs.c',
    'opencl/queues.c',
    'opencl/session.c',
  )
  vendor_headers += opencl_headers
  library_arguments += '-DSTENCL_HAS_OPENCL'
endif

has_cuda = false
cuda_headers = declare_dependency()
cuda_library_folders = []
if get_option('cuda').disable_auto_if(meson.is_cross_build()).allowed()
  cuda_roots = run_command(
    find_program('python3'),
    '-c', 'import os; print(os.getenv("CUDA_PATH", ""), os.getenv("CUDA_HOME", ""), sep="\\n")',
    check: true,
  ).stdout().split('\n')
  foreach root : cuda_roots + ['/usr/local/cuda', '/opt/cuda']
    if root != '' and import('fs').is_file(root / 'include/nvrtc.h')
      cuda_headers = declare_dependency(compile_args: '-isystem' + (root / 'include'))
      cuda_library_folders += root / 'lib64'
      break
    endif
  endforeach
  has_cuda = true
  foreach header : ['cuda.h', 'nvrtc.h']
    found = cc.has_header(header, dependencies: cuda_headers, required: get_option('cuda'))
    has_cuda = has_cuda and found
  endforeach
endif
if has_cuda
  library_sources += files(
    'cuda/compiler.c',
    'cuda/devices.c',
    'cuda/driver.c',
    'cuda/memory.c',
    'cuda/nvrtc_search.c',
    'cuda/programs.c',
    'cuda/session.c',
    'cuda/streams.c',
  )
  vendor_headers += cuda_headers
  library_arguments += '-DSTENCL_HAS_CUDA'
endif
