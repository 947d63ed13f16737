# Use it beside stencl_dep or stencl_internal_dep.
test_support_dep = declare_dependency(
  link_with: static_library(
    'test_support',
    'support/sampling.c',
    'support/support.c',
    dependencies: cmocka,
    include_directories: public_includes,
  ),
  dependencies: [cmocka, libm],
  include_directories: include_directories('support'),
)

# For programs that ask for the default device, which would leave small arrays to `host`.
named_device = environment()
named_device.append('STENCL_DEVICE', 'gpu,cpu', separator: ',')

# Stands in for a program that a test needs and this machine lacks.
skip = find_program('support/skip.sh')
oclgrind = find_program('oclgrind', required: false)
under_oclgrind = oclgrind.found() ? find_program('conformance/under_oclgrind.sh') : skip
oclgrind_path = oclgrind.found() ? oclgrind.full_path() : ''

subdir('runtime')
if has_opencl
  subdir('faults')
endif
subdir('solve')
subdir('custom')
subdir('pipeline')
if build_tools
  subdir('conformance')
endif
if build_tools and has_opencl
  subdir('vendors')
endif

# The tests in Python need the packages of requirements.txt, which tools/test puts in .venv.
test_python = find_program(meson.project_source_root() / '.venv/bin/python3', 'python3')
missing_modules = run_command(
  test_python,
  '-c', 'import sys, importlib.util as i; print(*(m for m in sys.argv[1:] if not i.find_spec(m)))',
  ['PIL', 'SimpleITK', 'cv2', 'dask', 'distributed', 'nibabel', 'nrrd', 'pytest', 'scipy'],
  ['mesonpy', 'mypy', 'tifffile', 'zarr'],
  check: true,
).stdout().strip()
if missing_modules == ''
  pytest = test_python
elif get_option('tests').enabled()
  error('Python lacks @0@: install tests/requirements.txt'.format(missing_modules))
else
  message('Python lacks @0@, so only tools/test runs the tests in Python'.format(missing_modules))
  pytest = skip
endif
pytest_arguments = ['-m', 'pytest', '-q', '-p', 'no:cacheprovider']
# Bytecode is kept, outside the source, or each process would compile SciPy and Dask again.
pytest_environment = {
  'PYTHONDONTWRITEBYTECODE': '',
  'PYTHONPYCACHEPREFIX': meson.project_build_root() / 'bytecode',
}

if build_tools
  pytest_environment += {'STENCL_COMMAND': stencl_command.full_path()}
  subdir('cli')
  subdir('bench')
  subdir('formats')
  subdir('stream')
  if get_option('python')
    subdir('python')
  endif
endif
subdir('docs')
subdir('package')
