library_sources += files(
  'context.c',
  'devices.c',
  'disk_cache.c',
  'interop.c',
  'memory.c',
  'overlap.c',
  'programs.c',
  'rehearsal.c',
  'selector.c',
  'stand_in.c',
  'view.c',
  'watcher.c',
)
