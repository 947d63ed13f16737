foreach name : ['answers', 'stops', 'operators', 'calls']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), 'trial.c', dependencies: [stencl_dep, test_support_dep]),
    suite: 'solve',
    timeout: 900,
  )
endforeach

solver_kernels = executable(
  'test_kernels',
  'test_kernels.c',
  'trial.c',
  dependencies: [stencl_internal_dep, test_support_dep],
)
test('kernels', solver_kernels, suite: 'solve', timeout: 1800)

if has_opencl
  test(
    'oclgrind',
    under_oclgrind,
    args: [oclgrind_path, solver_kernels, 'small_grids*schedule'],
    suite: 'solve',
    timeout: 1800,
  )
endif

# It checks its own result.
test(
  'example',
  executable('poisson', '../../docs/examples/poisson.c', dependencies: [stencl_dep, libm]),
  env: {'STENCL_DEVICE': 'host'},
  suite: 'solve',
  timeout: 900,
)
