library_sources += files('error.c', 'hash.c', 'sized.c', 'text.c', 'version.c', 'workers.c')

if host_machine.system() == 'windows'
  library_sources += files('os_windows.c', 'os_windows_files.c')
  loader_source = files('os_windows_libraries.c')
  system_arguments = ['-DSTENCL_BUILDING_DLL', '-D_WIN32_WINNT=0x0602', '-D__USE_MINGW_ANSI_STDIO=1']
  libdl = []
else
  library_sources += files('os_posix.c', 'os_posix_files.c')
  loader_source = files('os_posix_libraries.c')
  system_arguments = ['-D_GNU_SOURCE']
  libdl = cc.find_library('dl', required: false)
endif
library_sources += loader_source
library_arguments += system_arguments
library_dependencies += libdl

# For a tool that calls a driver itself: the library hides its own copy.
loader_dep = declare_dependency(
  link_with: static_library(
    'loader',
    loader_source,
    c_args: system_arguments + strict_warnings,
    dependencies: libdl,
    include_directories: library_includes,
    build_by_default: false,
  ),
  include_directories: include_directories('..'),
)
