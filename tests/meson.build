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
if has_opencl
  subdir('faults')
endif
subdir('solve')
subdir('custom')
if build_tools
  subdir('conformance')
endif

# Tests that drive the command, and check its files with other readers.
pytest = find_program('pytest', required: get_option('tests'))
if not pytest.found()
  warning('pytest is missing, so the command will not be tested')
elif build_tools
  pytest_arguments = ['-q', '-p', 'no:cacheprovider']
  pytest_environment = {
    'STENCL_COMMAND': stencl_command.full_path(),
    'PYTHONDONTWRITEBYTECODE': '1',
  }
  subdir('cli')
endif

if build_tools
  subdir('bench')
  subdir('formats')
  subdir('stream')
endif
