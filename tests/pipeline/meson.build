foreach name : ['graphs', 'mistakes', 'steps']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    'sample.c',
    dependencies: [stencl_internal_dep, test_support_dep],
    include_directories: '../custom',
  )
  test(name + '-host', program, env: {'STENCL_DEVICE': 'host'}, suite: 'pipeline', timeout: 600)
  if has_opencl and name != 'mistakes'
    test(name, program, suite: 'pipeline', timeout: 1200)
  endif
endforeach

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
