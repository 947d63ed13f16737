formats_test_args = formats_defines + ['-D_GNU_SOURCE']
formats_test_files = static_library(
  'formats_test_files',
  'files.c',
  'headers.c',
  c_args: formats_test_args,
  dependencies: [formats_dep, cmocka],
)

foreach name : ['corpus', 'fuzz', 'reading', 'round_trip', 'writing']
  test(
    name,
    executable(
      'test_' + name,
      'test_' + name + '.c',
      c_args: formats_test_args,
      link_with: formats_test_files,
      dependencies: [formats_dep, formats_libraries, cmocka],
    ),
    suite: 'formats',
    timeout: 300,
    workdir: meson.current_build_dir(),
  )
endforeach

test(
  'other programs',
  formats_defines.length() == formats_features.keys().length() ? pytest : skip,
  args: pytest_arguments + [meson.current_source_dir()],
  env: pytest_environment,
  depends: stencl_command,
  suite: 'formats',
  timeout: 1200,
)
