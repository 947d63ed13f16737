kernel_files = files(
  'prelude_cuda.cl',
  'prelude_opencl.cl',
)

embedded_kernels = custom_target(
  'embedded_kernels',
  input: kernel_files,
  output: ['embedded_kernels.c', 'embedded_kernels.h'],
  command: [find_program('embed.py'), '@OUTPUT@', '@INPUT@'],
)

kernel_includes = include_directories('.')
