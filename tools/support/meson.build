system_defines = ['-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64']

tools_support_dep = declare_dependency(
  link_with: static_library(
    'tools_support',
    'clock.c',
    'failure.c',
    'os.c',
    'timer.c',
    'utf8.c',
    c_args: strict_warnings + system_defines,
    dependencies: threads,
  ),
  include_directories: include_directories('.'),
)
