reference_library = static_library(
  'reference',
  'elements.c',
  'estimate.c',
  'field.c',
  'filter.c',
  'holes.c',
  'reference.c',
  'selftest.c',
  'spectrum.c',
  'taps.c',
  'tensors.c',
  c_args: strict_warnings,
  include_directories: public_includes,
)

# Users add the library itself: stencl_dep or stencl_internal_dep.
reference_dep = declare_dependency(
  link_with: reference_library,
  dependencies: libm,
  include_directories: include_directories('.'),
)
