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
