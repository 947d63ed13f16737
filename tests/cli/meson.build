# A sanitizer's shadow memory does not fit under the limit that one test sets.
cli_selection = get_option('b_sanitize') == 'none' ? [] : ['-k', 'not fits_in_a_fraction']

test(
  'command',
  pytest,
  args: pytest_arguments + cli_selection + [meson.current_source_dir()],
  env: pytest_environment,
  depends: [stencl_command, manual],
  suite: 'cli',
  timeout: 1200,
)
