core_options = {
  'c_args': strict_warnings,
  'dependencies': core_dependencies,
  'gnu_symbol_visibility': 'hidden',
  'include_directories': public_includes,
  'link_args': core_link_arguments,
  'link_with': libstencl_static,
  'install': true,
  'install_tag': 'python-runtime',
  'subdir': 'stencl',
}
if meson.version().version_compare('>=1.3')
  # One build serves Python 3.11 and every later one.
  python_core = python.extension_module('_core', core_sources, limited_api: '3.11', kwargs: core_options)
else
  python_core = python.extension_module('_core', core_sources, kwargs: core_options)
endif

python_sources = [
  '__init__.py',
  '_arrays.py',
  '_core.pyi',
  '_dask.py',
  '_dask_layers.py',
  '_device_array.py',
  '_devices.py',
  '_errors.py',
  '_filters.py',
  '_fuse.py',
  '_interrupts.py',
  '_libraries.py',
  '_memory.py',
  '_numbers.py',
  '_operators.py',
  '_options.py',
  '_plans.py',
  '_point_function.py',
  '_poisson.py',
  '_stages.py',
  '_tensors.py',
  '_traced.py',
  'py.typed',
  'xarray.py',
]
python.install_sources(python_sources, pure: false, subdir: 'stencl', install_tag: 'python-runtime')

# With these copies, PYTHONPATH=BUILD/tools/python has the whole package.
foreach source : python_sources
  configure_file(input: source, output: source, copy: true)
endforeach
