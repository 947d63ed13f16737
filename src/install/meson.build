install_subdir('../../include/stencl', install_dir: get_option('includedir'))

# stencl needs no OpenCL to link. But its users' own OpenCL code may count on stencl's flags for the
# headers and, in a static link, for the loader. A program with no such code will not need it.
opencl_cflags = []
opencl_folder = []
opencl_link = ''
if has_opencl and opencl.found() and host_machine.system() != 'darwin'
  if opencl.type_name() == 'pkgconfig'
    folder = opencl.get_variable(pkgconfig: 'includedir', default_value: '')
    opencl_cflags += folder == '' ? [] : '-I' + folder
    folder = opencl.get_variable(pkgconfig: 'libdir', default_value: '')
    opencl_folder += folder == '' ? [] : '-L' + folder
  endif
  if cc.has_link_argument('-Wl,--push-state,--as-needed,--pop-state')
    opencl_link = '-Wl,--push-state,--as-needed,-lOpenCL,--pop-state'
  else
    opencl_link = '-lOpenCL'
  endif
endif

import('pkgconfig').generate(
  libstencl_shared,
  description: 'Stencil filters and solvers on any CPU or GPU',
  extra_cflags: opencl_cflags,
  libraries_private: [opencl_folder, opencl_link, library_dependencies],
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
  'OPENCL': opencl_link,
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
