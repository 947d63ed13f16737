formats_sources = files(
  'description.c',
  'format.c',
  'reader.c',
  'samples.c',
  'writer.c',
  'io/array_reader.c',
  'io/array_writer.c',
  'io/data_files.c',
  'io/header.c',
  'io/source.c',
  'io/staged.c',
  'volume/metaimage.c',
  'volume/nifti.c',
  'volume/nifti_reader.c',
  'volume/nifti_writer.c',
  'volume/npy.c',
  'volume/nrrd_reader.c',
  'volume/nrrd_writer.c',
  'volume/raw.c',
)

# By option: the library's name for pkg-config, and the sources that need it.
formats_features = {
  'zlib': ['zlib', []],
  'png': ['libpng', files('picture/png_file.c')],
  'jpeg': ['libjpeg', files('picture/jpeg_file.c')],
  'tiff': [
    'libtiff-4',
    files(
      'tiff/tiff_ome.c',
      'tiff/tiff_page.c',
      'tiff/tiff_reader.c',
      'tiff/tiff_stack.c',
      'tiff/tiff_writer.c',
    ),
  ],
}

formats_libraries = [libm, tools_support_dep]
formats_defines = []
foreach option, feature : formats_features
  found = dependency(feature[0], required: get_option(option), include_type: 'system')
  if found.found()
    formats_libraries += found
    formats_sources += feature[1]
    formats_defines += '-DHAVE_' + option.to_upper()
  endif
  summary(feature[0], found.found(), bool_yn: true, section: 'File formats')
endforeach

formats_dep = declare_dependency(
  link_with: static_library(
    'formats',
    formats_sources,
    c_args: strict_warnings + formats_defines + system_defines,
    dependencies: formats_libraries,
    include_directories: public_includes,
  ),
  dependencies: tools_support_dep,
  include_directories: [include_directories('.'), public_includes],
)
