foreach name : ['host_arrays', 'stream']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    'trial.c',
    dependencies: [stencl_internal_dep, test_support_dep, reference_dep],
  )
  # The host back end compiles nothing, so it takes hundreds of operators and layouts.
  test(name + '-host', program, env: {'STENCL_DEVICE': 'host'}, suite: 'stream', timeout: 600)
  test(name, program, suite: 'stream', timeout: 600)
endforeach

test(
  'example-stream',
  executable('stream', '../../docs/examples/stream.c', dependencies: stencl_dep),
  env: named_device,
  suite: 'stream',
  timeout: 600,
)
