# Use it beside stencl_dep or stencl_internal_dep.
test_support_dep = declare_dependency(
  link_with: static_library(
    'test_support',
    'support/support.c',
    dependencies: cmocka,
    include_directories: public_includes,
  ),
  dependencies: [cmocka, libm],
  include_directories: include_directories('support'),
)

subdir('runtime')
if build_tools
  subdir('conformance')
  subdir('formats')
endif
