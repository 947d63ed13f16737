install_subdir('../../include/stencl', install_dir: get_option('includedir'))

import('pkgconfig').generate(
  libstencl_shared,
  description: 'Stencil filters and solvers on any CPU or GPU',
  libraries_private: library_dependencies,
)

# Meson's own module for CMake packages would need CMake to build stencl.
prefix = get_option('prefix')
cmake_folder = get_option('libdir') / 'cmake/stencl'
shared_file = import('fs').name(libstencl_shared.full_path())
cmake_values = {
  'VERSION': meson.project_version(),
  'POINTER_SIZE': cc.sizeof('void *'),
  'HERE': prefix / cmake_folder,
  'INCLUDE_FOLDER': prefix / get_option('includedir'),
  'SHARED_LIBRARY': prefix / get_option(is_windows ? 'bindir' : 'libdir') / shared_file,
  'OPENCL': has_opencl ? 'OpenCL' : '',
  'MATH': libm.found() ? 'm' : '',
}
foreach name : ['stencl-config.cmake', 'stencl-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_values,
    format: 'cmake@',
    install_dir: cmake_folder,
  )
endforeach
