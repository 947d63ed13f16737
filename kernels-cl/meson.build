kernel_files = files(
  'arithmetic.cl',
  'block.cl',
  'blocks.cl',
  'border.cl',
  'elements.cl',
  'gather.cl',
  'interface.h',
  'job.cl',
  'packets.cl',
  'points.cl',
  'prelude_cuda.cl',
  'prelude_opencl.cl',
  'resample.cl',
  'resample_interface.h',
  'rows.cl',
  'rows_compiled.cl',
  'runs.cl',
  'sums.cl',
  'threads.cl',
  'tile.cl',
  'window.cl',
)

embedded_kernels = custom_target(
  'embedded_kernels',
  input: kernel_files,
  output: ['embedded_kernels.c', 'embedded_kernels.h'],
  command: [find_program('embed.py'), '@OUTPUT@', '@INPUT@'],
)

kernel_includes = include_directories('.')
