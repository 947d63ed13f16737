library_sources += files('error.c', 'hash.c', 'sized.c', 'text.c', 'version.c', 'workers.c')

if host_machine.system() == 'windows'
  library_sources += files('os_windows.c', 'os_windows_files.c')
  library_arguments += ['-DSTENCL_BUILDING_DLL', '-D_WIN32_WINNT=0x0602', '-D__USE_MINGW_ANSI_STDIO=1']
else
  library_sources += files('os_posix.c', 'os_posix_files.c')
  library_arguments += '-D_GNU_SOURCE'
  library_dependencies += cc.find_library('dl', required: false)
endif
