# The generator of the host back end's loops. It runs here, so a cross build compiles it for here.
add_languages('c', native: true)
prebuild = executable(
  'prebuild',
  files(
    '../base/error.c',
    '../base/hash.c',
    '../base/sized.c',
    '../base/text.c',
    '../base/version.c',
    '../ops/build.c',
    '../ops/filters/bell.c',
    '../ops/filters/differences.c',
    '../ops/filters/directions.c',
    '../ops/filters/eigen.c',
    '../ops/filters/frangi.c',
    '../ops/filters/gaussian.c',
    '../ops/filters/gradient.c',
    '../ops/filters/hessian.c',
    '../ops/filters/laplacian.c',
    '../ops/filters/missing.c',
    '../ops/filters/partials.c',
    '../ops/filters/results.c',
    '../ops/filters/sobel.c',
    '../ops/filters/structure_tensor.c',
    '../ops/names.c',
    '../ops/settings.c',
    '../stencil/footprint.c',
    '../stencil/ranges.c',
    '../stencil/slots.c',
    '../stencil/spec.c',
    '../stencil/split.c',
    '../stencil/stencil.c',
    'collect.c',
    'main.c',
  ),
  c_args: [version_argument] + (meson.is_cross_build() ? [] : strict_warnings),
  dependencies: meson.get_compiler('c', native: true).find_library('m', required: false),
  include_directories: library_includes,
  native: true,
  override_options: ['optimization=0', 'b_lto=false'],
)

prebuilt = custom_target(
  'prebuilt',
  output: ['prebuilt_specs.c', 'prebuilt_loops.h'],
  command: [prebuild, '@OUTPUT@'],
)
library_sources += prebuilt[0]
