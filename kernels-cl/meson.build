# A program is a prelude and then one root, with all that the root includes.
kernel_roots = files(
  'cpu/rows.cl',
  'gpu/blocks.cl',
  'gpu/columns.cl',
  'gpu/march.cl',
  'gpu/tiles.cl',
  'prelude/cuda.cl',
  'prelude/opencl.cl',
  'solve/algebra.cl',
  'solve/cycle.cl',
  'solve/domain.cl',
  'solve/regions.cl',
)

embedded_kernels = custom_target(
  'embedded_kernels',
  input: kernel_roots,
  output: ['embedded_kernels.c', 'embedded_kernels.h'],
  depfile: 'embedded_kernels.d',
  command: [find_program('embed.py'), '@OUTPUT@', '@DEPFILE@', '@INPUT@'],
)

kernel_includes = include_directories('.')
