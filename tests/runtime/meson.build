foreach name : ['memory']
  test(
    name,
    executable('test_' + name, 'test_@0@.c'.format(name), dependencies: [stencl_internal_dep, test_support_dep]),
    suite: 'runtime',
    timeout: 600,
  )
endforeach
