foreach name : ['functions', 'language', 'mistakes', 'reductions', 'same_bits', 'sizes']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    dependencies: [stencl_internal_dep, test_support_dep],
  )
  test(name, program, suite: 'custom', timeout: 600)
  if name in ['functions', 'language', 'reductions']
    test(name + '-host', program, env: {'STENCL_DEVICE': 'host'}, suite: 'custom', timeout: 600)
  endif
endforeach

# Each example checks its own result.
foreach name : ['denoise', 'heat', 'weights']
  test(
    'example-' + name,
    executable(name, '../../docs/examples/@0@.c'.format(name), dependencies: [stencl_dep, libm]),
    env: named_device,
    suite: 'custom',
    timeout: 600,
  )
endforeach
