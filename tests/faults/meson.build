# The mock drivers are linked in beside the static library, and run kernels on the real OpenCL.
mock_sources = files(
  'engine.c',
  'faults.c',
  'machine.c',
  'mock_libraries.c',
  'mock_opencl_devices.c',
  'mock_opencl_work.c',
  'scenarios.c',
)
wrapped = ['malloc', 'calloc', 'realloc', 'posix_memalign', 'free', 'pthread_create']
wrapped += ['os_library_open', 'os_library_function']
mock_arguments = []
fault_tests = {'icd_loader': [], 'integrated': [], 'selectors': [], 'cache_faults': [], 'stand_in': [], 'watcher': []}
mock_devices = ['opencl:gpu', 'opencl:cpu']

if has_cuda
  mock_sources += files('mock_cuda_devices.c', 'mock_cuda_work.c', 'mock_nvrtc.c')
  wrapped += ['cuda_launch', 'os_library_folder']
  mock_arguments += '-DMOCK_CUDA'
  fault_tests += {'cuda': [], 'nvrtc_search': [], 'rehearsal': []}
  mock_devices += 'cuda'
endif
fault_tests += {'sweeps': mock_devices + 'host', 'limits': mock_devices}
fault_tests += {'watchdog': has_cuda ? ['opencl:gpu', 'cuda'] : ['opencl:gpu']}

# Hidden, so that the real ICD loader never calls a mock of its own functions.
mocks = static_library(
  'mocks',
  mock_sources,
  c_args: mock_arguments,
  dependencies: probe_dep,
  gnu_symbol_visibility: 'hidden',
)
wrapping = '-Wl,--wrap=' + ',--wrap='.join(wrapped)

foreach name, selectors : fault_tests
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: probe_dep,
    link_whole: mocks,
    link_args: wrapping,
  )
  if selectors.length() == 0
    test(name, program, suite: 'faults', timeout: 600)
  endif
  foreach selector : selectors
    test(name + '_' + selector.underscorify(), program, args: selector, suite: 'faults', timeout: 900)
  endforeach
endforeach

if build_tools
  command_without_float64 = executable(
    'stencl_without_float64',
    'gpu_without_float64.c',
    objects: stencl_command.extract_all_objects(recursive: false),
    dependencies: [bench_dep, formats_dep, reference_dep, probe_dep],
    link_whole: mocks,
    link_args: wrapping,
  )
  test(
    'command_without_float64',
    find_program('command_without_float64.sh'),
    args: command_without_float64,
    suite: 'faults',
    timeout: 600,
  )
endif
