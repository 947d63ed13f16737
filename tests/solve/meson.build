foreach name : ['answers', 'stops', 'operators', 'calls', 'kernels']
  test(
    name,
    executable(
      'test_' + name,
      'test_@0@.c'.format(name),
      'trial.c',
      dependencies: [name == 'kernels' ? stencl_internal_dep : stencl_dep, test_support_dep],
    ),
    suite: 'solve',
    timeout: 900,
  )
endforeach

# It checks its own result.
test(
  'example',
  executable('poisson', '../../docs/examples/poisson.c', dependencies: [stencl_dep, libm]),
  env: {'STENCL_DEVICE': 'host'},
  suite: 'solve',
  timeout: 900,
)
