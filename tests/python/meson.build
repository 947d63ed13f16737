test(
  'package',
  pytest,
  args: pytest_arguments + [meson.current_source_dir()],
  env: pytest_environment + {'PYTHONPATH': meson.project_build_root() / 'tools/python'},
  depends: [python_core, stencl_command],
  suite: 'python',
  timeout: 1800,
)
