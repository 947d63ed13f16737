library_sources = [embedded_kernels]
library_objects = []
library_dependencies = [libm, threads]
library_arguments = ['-DSTENCL_VERSION="@0@"'.format(meson.project_version())]
library_includes = [public_includes, include_directories('.'), kernel_includes]

subdir('base')
subdir('backend')
subdir('runtime')
subdir('stencil')
subdir('ops')
subdir('stream')
subdir('solve')
subdir('api')

libstencl = both_libraries(
  'stencl',
  library_sources,
  objects: library_objects,
  c_args: library_arguments + strict_warnings,
  dependencies: library_dependencies,
  include_directories: library_includes,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: 0,
  install: true,
)
install_subdir('../include/stencl', install_dir: get_option('includedir'))

stencl_dep = declare_dependency(link_with: libstencl, include_directories: public_includes)
meson.override_dependency('stencl', stencl_dep)

# For tests that reach inside.
stencl_internal_dep = declare_dependency(
  link_with: libstencl.get_static_lib(),
  sources: embedded_kernels[1],
  dependencies: library_dependencies,
  include_directories: library_includes,
)
