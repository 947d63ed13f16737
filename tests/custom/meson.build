foreach name : ['language', 'mistakes']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [stencl_dep, test_support_dep]),
    suite: 'custom',
    timeout: 600,
  )
endforeach

# Each example checks its own result.
foreach name : ['denoise', 'heat', 'weights']
  test(
    'example-' + name,
    executable(name, '../../docs/examples/@0@.c'.format(name), dependencies: [stencl_dep, libm]),
    suite: 'custom',
    timeout: 600,
  )
endforeach
