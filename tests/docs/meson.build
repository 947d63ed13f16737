test(
  'tour',
  executable('tour', '../../docs/examples/tour.c', dependencies: stencl_dep),
  env: {'STENCL_DEVICE': 'host'},
  suite: 'docs',
)

test(
  'pages',
  pytest,
  args: pytest_arguments + [meson.current_source_dir()],
  env: pytest_environment,
  suite: 'docs',
  timeout: 600,
)
