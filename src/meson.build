library_sources = [embedded_kernels]
library_objects = []
library_dependencies = [libm, threads]
vendor_headers = []
version_argument = '-DSTENCL_VERSION="@0@"'.format(meson.project_version())
library_arguments = [version_argument]
library_includes = [public_includes, include_directories('.'), kernel_includes]

subdir('base')
subdir('prebuild')
subdir('backend')
subdir('runtime')
subdir('stencil')
subdir('ops')
subdir('stream')
subdir('solve')
subdir('api')

libstencl_internal = static_library(
  'stencl_internal',
  library_sources,
  objects: library_objects,
  c_args: library_arguments + strict_warnings,
  dependencies: library_dependencies + vendor_headers,
  include_directories: library_includes,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# For tests that reach inside.
stencl_internal_dep = declare_dependency(
  link_with: libstencl_internal,
  sources: embedded_kernels[1],
  dependencies: library_dependencies + vendor_headers,
  include_directories: library_includes,
)

is_windows = host_machine.system() == 'windows'
all_objects = libstencl_internal.extract_all_objects(recursive: true)

libstencl_shared = shared_library(
  'stencl',
  objects: all_objects,
  dependencies: library_dependencies,
  link_args: is_windows ? cc.get_supported_link_arguments('-static-libgcc') : [],
  version: meson.project_version(),
  soversion: 0,
  install: true,
)

# Visibility means nothing in an archive, where the inner names would clash with an application's.
objcopy = find_program('objcopy', required: false)
if objcopy.found() and cc.get_linker_id().startswith('ld.') and host_machine.system() != 'darwin'
  # Names in the intermediate code of link-time optimisation cannot be made local.
  if cc.get_id() == 'gcc'
    machine_code = ['-flinker-output=nolto-rel']
  else
    machine_code = get_option('b_lto') ? ['-flto'] : []
  endif
  prelinked = custom_target(
    'prelinked',
    input: libstencl_internal,
    output: 'stencl.o',
    command: [find_program('install/prelink.py'), '@INPUT@', '@OUTPUT@', objcopy]
    + cc.cmd_array() + get_option('c_args') + machine_code,
  )
  static_contents = {'sources': prelinked}
else
  warning('Without objcopy and a GNU-style linker, libstencl.a shows its inner names')
  static_contents = {'objects': all_objects}
endif
libstencl_static = static_library(
  'stencl',
  kwargs: static_contents,
  dependencies: library_dependencies,
  pic: true,
  install: true,
)

links_statically = get_option('default_library') == 'static'
stencl_dep = declare_dependency(
  link_with: links_statically ? libstencl_static : libstencl_shared,
  dependencies: links_statically ? opencl : [], # see install/meson.build
  include_directories: public_includes,
)
meson.override_dependency('stencl', stencl_dep)

subdir('install')
