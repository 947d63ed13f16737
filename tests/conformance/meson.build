conformance_sources = files(
  'call.c',
  'covering.c',
  'dry.c',
  'main.c',
  'recipes.c',
  'schedules.c',
  'storage.c',
  'test_arguments.c',
  'test_fusion.c',
  'test_identities.c',
  'test_known.c',
  'test_large.c',
  'test_programs.c',
  'test_sizes.c',
  'test_strictness.c',
  'test_struct_sizes.c',
  'test_sweeps.c',
  'test_tensors.c',
  'test_wide.c',
  'trial.c',
  'variant.c',
)
conformance = executable(
  'conformance',
  conformance_sources + (has_cuda ? files('test_nvrtc.c') : []),
  c_args: ['-D_GNU_SOURCE'] + (has_cuda ? ['-DHAS_NVRTC'] : []),
  dependencies: [stencl_internal_dep, reference_dep, test_support_dep],
)

# Each is a name and arguments. The device's run is cut into shards, so that all cores have work.
conformance_runs = {'host': ['host']}
if has_opencl
  foreach shard : ['1', '2', '3', '4']
    conformance_runs += {'device-' + shard: ['--shard', shard + '/4']}
  endforeach
endif
if has_cuda
  conformance_runs += {'nvrtc': ['host', '--groups', 'nvrtc']}
endif
foreach name, arguments : conformance_runs
  test(name, conformance, args: arguments, suite: 'conformance', timeout: 3600)
endforeach

if has_opencl
  test(
    'digests',
    find_program('same_digests.sh'),
    args: stencl_command,
    suite: 'conformance',
    timeout: 3600,
  )
endif

if has_opencl
  foreach kernel : ['rows', 'gpu']
    test(
      'oclgrind-' + kernel,
      under_oclgrind,
      args: [oclgrind_path, conformance, '--small', '--groups', 'pairs']
      + ['--only', ',' + kernel, '--shard', kernel == 'gpu' ? '1/16' : '1/8'],
      suite: 'conformance',
      timeout: 3600,
    )
  endforeach
endif
