probe_dep = declare_dependency(
  link_with: static_library(
    'probe',
    'probe.c',
    'sandbox.c',
    c_args: '-D_GNU_SOURCE',
    dependencies: [stencl_internal_dep, test_support_dep],
  ),
  compile_args: '-D_GNU_SOURCE',
  dependencies: [stencl_internal_dep, test_support_dep],
  include_directories: include_directories('.'),
)

runtime_tests = ['base', 'memory', 'programs', 'disk_cache', 'dump', 'process', 'threads']
if has_opencl and opencl.found()
  runtime_tests += 'opencl'
endif
if has_cuda
  runtime_tests += 'nvrtc'
endif

foreach name : runtime_tests
  vendor = name == 'opencl' ? opencl : []
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [probe_dep, vendor])
  test(name, program, suite: 'runtime', timeout: 600)
endforeach

examples = {}
if has_opencl and opencl.found()
  examples += {'own_queue': opencl}
endif
if has_cuda
  cudart = cc.find_library('cudart', dirs: cuda_library_folders, required: false)
  if cudart.found() and cc.has_header('cuda_runtime_api.h', dependencies: cuda_headers)
    examples += {'own_stream': [cudart, cuda_headers]}
  endif
endif

foreach name, vendor : examples
  source = '../../docs/examples/@0@.c'.format(name)
  test(name, executable(name, source, dependencies: [stencl_dep, vendor]), suite: 'runtime', timeout: 600)
endforeach

if host_machine.cpu_family() == 'x86_64'
  test(
    'fast_math',
    executable('test_fast_math', 'test_fast_math.c', dependencies: [stencl_dep, test_support_dep]),
    suite: 'runtime',
    timeout: 600,
  )
endif
