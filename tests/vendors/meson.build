vendor_samples_dep = declare_dependency(
  link_with: static_library(
    'vendor_samples',
    'samples.c',
    dependencies: [reference_dep, test_support_dep],
    include_directories: public_includes,
  ),
  dependencies: [stencl_internal_dep, reference_dep, test_support_dep],
)

# For compile.py.
executable(
  'dump_programs',
  'dump_programs.c',
  '../conformance/dry.c',
  dependencies: vendor_samples_dep,
  include_directories: include_directories('../conformance'),
)

test(
  'shapes',
  executable('test_shapes', 'test_shapes.c', dependencies: vendor_samples_dep),
  suite: 'vendors',
  timeout: 3600,
)
