test(
  'measuring',
  executable(
    'test_measuring',
    'test_measuring.c',
    dependencies: [bench_dep, reference_dep, stencl_dep, test_support_dep],
  ),
  suite: 'bench',
  timeout: 600,
)

test(
  'reports',
  pytest,
  args: pytest_arguments + [meson.current_source_dir()],
  env: pytest_environment + {'PYTHONPATH': meson.project_source_root() / 'tools/bench/compare'},
  depends: stencl_command,
  suite: 'bench',
  timeout: 600,
)
