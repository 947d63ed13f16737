foreach name : ['borders', 'graphs', 'memory', 'mistakes', 'steps']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    'sample.c',
    dependencies: [stencl_internal_dep, test_support_dep],
    include_directories: '../custom',
  )
  test(name + '-host', program, env: {'STENCL_DEVICE': 'host'}, suite: 'pipeline', timeout: 600)
  if has_opencl and name not in ['memory', 'mistakes']
    test(name, program, suite: 'pipeline', timeout: 1200)
  endif
endforeach

if has_opencl
  small = executable(
    'test_small',
    'test_small.c',
    'sample.c',
    dependencies: [stencl_internal_dep, test_support_dep],
    include_directories: '../custom',
  )
  test('oclgrind', under_oclgrind, args: [oclgrind_path, small], suite: 'pipeline', timeout: 1200)
endif

# Each example checks its own result.
foreach name : ['gray_scott', 'harris', 'sharpen', 'wave']
  test(
    'example-' + name,
    executable(name, '../../docs/examples/@0@.c'.format(name), dependencies: [stencl_dep, libm]),
    env: {'STENCL_DEVICE': 'host'},
    suite: 'pipeline',
    timeout: 600,
  )
endforeach
