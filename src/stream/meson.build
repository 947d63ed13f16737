library_sources += files(
  'host_arrays.c',
  'loan.c',
  'pages.c',
  'pieces.c',
  'ring.c',
  'slab_plan.c',
  'slabs.c',
  'stream.c',
  'stream_plan.c',
  'transfer.c',
)
