# One build serves this Python and every later one, where Meson can say so.
stable_abi = {}
if meson.version().version_compare('>=1.3')
  stable_abi = {'limited_api': '3.11'}
endif

python_core = python.extension_module(
  '_core',
  core_sources,
  c_args: strict_warnings,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
  include_directories: public_includes,
  link_args: core_link_arguments,
  link_with: libstencl.get_static_lib(),
  install: true,
  install_tag: 'python-runtime',
  subdir: 'stencl',
  kwargs: stable_abi,
)

python_sources = [
  '__init__.py',
  '_arrays.py',
  '_core.pyi',
  '_dask.py',
  '_devices.py',
  '_errors.py',
  '_filters.py',
  '_libraries.py',
  '_operators.py',
  '_options.py',
  '_point_function.py',
  '_poisson.py',
  'py.typed',
]
python.install_sources(python_sources, subdir: 'stencl', install_tag: 'python-runtime')

# With these copies, PYTHONPATH=BUILD/tools/python has the whole package.
foreach source : python_sources
  configure_file(input: source, output: source, copy: true)
endforeach
