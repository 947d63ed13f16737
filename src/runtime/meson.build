library_sources += files(
  'context.c',
  'devices.c',
  'disk_cache.c',
  'interop.c',
  'memory.c',
  'programs.c',
  'selector.c',
)
