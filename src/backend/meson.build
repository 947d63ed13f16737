library_sources += files('absent.c')

opencl = dependency('OpenCL', required: get_option('opencl'))
has_opencl = opencl.found() and cc.has_header(
  'CL/cl.h',
  dependencies: opencl,
  required: get_option('opencl'),
)
if has_opencl
  library_sources += files(
    'opencl/devices.c',
    'opencl/errors.c',
    'opencl/memory.c',
    'opencl/programs.c',
    'opencl/queues.c',
    'opencl/session.c',
  )
  library_dependencies += opencl
  library_arguments += '-DSTENCL_HAS_OPENCL'
endif
