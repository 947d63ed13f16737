library_sources += files(
  'assemble.c',
  'frame.c',
  'generate.c',
  'job.c',
  'pass.c',
  'ranges.c',
  'schedule_rows.c',
  'schedule_threads.c',
  'separable.c',
  'spec.c',
  'stencil.c',
  'variant.c',
)
