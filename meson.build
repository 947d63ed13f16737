project(
  'stencl',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3'],
)

cc = meson.get_compiler('c')

# A fused multiply-add that the source does not ask for would break the same-bits promise.
add_project_arguments(cc.get_supported_arguments('-ffp-contract=off'), language: 'c')

# For the source, not the tests.
strict_warnings = cc.get_supported_arguments(
  '-Wconversion',
  '-Wno-enum-float-conversion', # whole constants are enums here, which Clang 19 dislikes
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wvla',
)
if host_machine.system() == 'windows'
  # MinGW's isnan() and its kin narrow their argument in a branch that is not taken.
  strict_warnings += cc.get_supported_arguments('-Wno-float-conversion')
endif

public_includes = include_directories('include')
libm = cc.find_library('m', required: false)
threads = dependency('threads')

subdir('kernels-cl')
subdir('src')

# A project that embeds stencl gets the library alone, unless it asks for more.
build_tools = get_option('tools').disable_auto_if(meson.is_subproject()).allowed()
if build_tools
  subdir('tools')
endif
if get_option('python')
  subdir('tools/python')
endif

cmocka = dependency('cmocka', required: get_option('tests').disable_auto_if(meson.is_subproject()))
if cmocka.found()
  subdir('tests')
endif
