stencl_command = executable(
  'stencl',
  'apply.c',
  'arguments.c',
  'cautions.c',
  'convert.c',
  'devices.c',
  'domain_files.c',
  'filter.c',
  'grid.c',
  'help.c',
  'info.c',
  'input.c',
  'json.c',
  'kernel.c',
  'main.c',
  'percentiles.c',
  'phantom.c',
  'picture.c',
  'poisson.c',
  'preview.c',
  'report.c',
  'sink.c',
  'slabs.c',
  'steps.c',
  'syntax.c',
  'tasks.c',
  'world.c',
  c_args: strict_warnings,
  dependencies: [bench_dep, formats_dep, reference_dep, libm],
  # Linked in, the library is found wherever the command is installed.
  link_with: libstencl_static,
  include_directories: public_includes,
  install: true,
  install_tag: get_option('python') ? 'python-runtime' : 'runtime', # see tools/wheel
)

add_languages('c', native: true)
manual_printer = executable(
  'print_manual',
  'manual.c',
  'syntax.c',
  c_args: '-DSTENCL_VERSION="@0@"'.format(meson.project_version()),
  include_directories: public_includes,
  native: true,
)
manual = custom_target(
  'manual',
  output: 'stencl.1',
  command: manual_printer,
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
