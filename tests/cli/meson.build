test(
  'command',
  pytest,
  args: pytest_arguments + [meson.current_source_dir()],
  env: pytest_environment,
  depends: [stencl_command, manual],
  suite: 'cli',
  timeout: 1200,
)
