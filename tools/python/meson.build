python = import('python').find_installation()
if python.language_version().version_compare('<3.11')
  error('The Python package needs Python 3.11 or later')
endif

core_sources = files(
  'core/arrays.c',
  'core/buffers.c',
  'core/devices.c',
  'core/lists.c',
  'core/module.c',
  'core/operators.c',
  'core/pipelines.c',
  'core/poisson.c',
  'core/watch.c',
)
core_dependencies = [python.dependency()]
core_link_arguments = cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL')

subdir('stencl')
