bench_sources = files(
  'bench.c',
  'chain.c',
  'check.c',
  'cpu_copy.c',
  'first_call.c',
  'floor.c',
  'fused_workloads.c',
  'fusion.c',
  'job.c',
  'latency.c',
  'machine.c',
  'outcome.c',
  'poisson.c',
  'report.c',
  'rig.c',
  'scene.c',
  'sum.c',
  'tensor_workloads.c',
  'throughput.c',
  'timing.c',
  'transfer.c',
  'wide_check.c',
  'wide_workloads.c',
  'workloads.c',
)
bench_arguments = system_defines
bench_dependencies = [reference_dep, tools_support_dep, threads, loader_dep]
if has_opencl
  bench_sources += files('native_opencl.c')
  bench_arguments += '-DBENCH_OPENCL'
  bench_dependencies += opencl_headers
endif
if has_cuda
  bench_sources += files('native_cuda.c')
  bench_arguments += '-DBENCH_CUDA'
  bench_dependencies += cuda_headers
endif

bench_library = static_library(
  'bench',
  bench_sources,
  c_args: bench_arguments + strict_warnings,
  dependencies: bench_dependencies,
  include_directories: public_includes,
  # An unoptimized copy would be a floor that flatters the filters.
  override_options: ['optimization=3'],
)

# Users add the library itself: stencl_dep or stencl_internal_dep.
bench_dep = declare_dependency(link_with: bench_library, include_directories: include_directories('.'))
