conformance_sources = files(
  'call.c',
  'covering.c',
  'main.c',
  'recipes.c',
  'schedules.c',
  'storage.c',
  'test_arguments.c',
  'test_identities.c',
  'test_known.c',
  'test_large.c',
  'test_sizes.c',
  'test_strictness.c',
  'test_struct_sizes.c',
  'test_sweeps.c',
  'trial.c',
  'variant.c',
)
conformance = executable(
  'conformance',
  conformance_sources,
  dependencies: [stencl_internal_dep, reference_dep, test_support_dep],
  build_by_default: false,
)
