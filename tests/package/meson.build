# A program outside the build cannot link a sanitized library, nor run one made for another machine.
if get_option('b_sanitize') != 'none' or meson.is_cross_build() or host_machine.system() != 'linux'
  subdir_done()
endif

# The record has the layouts of 64-bit machines.
if cc.sizeof('void *') == 8
  test(
    'api',
    find_program('api.py'),
    args: [libstencl_shared, libstencl_static],
    env: {'CC': ' '.join(cc.cmd_array())},
    suite: 'package',
    timeout: 600,
  )
endif

# Each way to use stencl, and the programs that its test needs.
ways = {
  'installed_files': ['readelf'],
  'headers': ['c++'],
  'pkg_config': ['c++', 'pkg-config'],
  'cmake': ['cmake'],
  'subproject': ['git'],
  'archive': ['git', 'pkg-config'],
}
foreach way, programs : ways
  possible = true
  foreach program : programs
    possible = find_program(program, required: get_option('tests')).found() and possible
  endforeach
  test(
    way,
    possible ? find_program('as_a_user.sh') : skip,
    args: [way, meson.project_source_root(), meson.project_build_root()],
    env: {
      'CC': ' '.join(cc.cmd_array()),
      'VERSION': meson.project_version(),
      'PREFIX': get_option('prefix'),
      'LIB_FOLDER': get_option('prefix') / get_option('libdir'),
      'HAS_OPENCL': (has_opencl and opencl.found()).to_string(),
      'HAS_COMMAND': build_tools.to_string(),
    },
    depends: [libstencl_shared, libstencl_static, build_tools ? [stencl_command, manual] : []],
    suite: 'package',
    timeout: 1200,
  )
endforeach

# own_stream is left out: it needs an NVIDIA GPU.
released_examples = {'host': ['sobel', 'tour', 'weights', 'stream', 'poisson']}
if has_opencl
  released_examples += {'opencl': ['heat', 'denoise', 'own_queue']}
endif
foreach device, names : released_examples
  test(
    'released_examples-' + device,
    find_program('released_examples.sh'),
    args: [meson.project_source_root(), libstencl_shared, names],
    env: {'CC': ' '.join(cc.cmd_array()), 'STENCL_DEVICE': device},
    suite: 'package',
    timeout: 1200,
  )
endforeach

if build_tools
  released_bits = executable(
    'test_released_bits',
    'test_released_bits.c',
    dependencies: [stencl_dep, reference_dep, test_support_dep],
  )
  test('released_bits-host', released_bits, env: {'STENCL_DEVICE': 'host'}, suite: 'package', timeout: 600)
  if has_opencl
    test('released_bits-device', released_bits, suite: 'package', timeout: 3600)
  endif
endif

if host_machine.cpu_family() == 'x86_64'
  test(
    'exact_fma',
    executable('test_exact_fma', 'test_exact_fma.c', dependencies: [stencl_internal_dep, test_support_dep]),
    suite: 'package',
    timeout: 600,
  )
endif

# CI compares what this prints with what it prints on Windows.
if build_tools
  test(
    'host_selftest',
    executable('host_selftest', 'host_selftest.c', dependencies: [stencl_internal_dep, reference_dep]),
    suite: 'package',
    timeout: 600,
  )
endif
