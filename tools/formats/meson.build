formats_sources = files(
  'axes.c',
  'description.c',
  'foreign.c',
  'format.c',
  'reader.c',
  'samples.c',
  'slices.c',
  'writer.c',
  'io/array_reader.c',
  'io/array_writer.c',
  'io/background.c',
  'io/data_files.c',
  'io/header.c',
  'io/reorder.c',
  'io/reorder_plan.c',
  'io/source.c',
  'io/staged.c',
  'io/strided_copy.c',
  'volume/late_lines.c',
  'volume/metaimage.c',
  'volume/nifti.c',
  'volume/nifti_pair.c',
  'volume/nifti_reader.c',
  'volume/nifti_writer.c',
  'volume/npy.c',
  'volume/nrrd_fields.c',
  'volume/nrrd_reader.c',
  'volume/nrrd_writer.c',
  'volume/raw.c',
)

# By option: the library's name for pkg-config, and the sources that need it.
formats_features = {
  'zlib': ['zlib', []],
  'bzip2': ['bzip2', []],
  'expat': ['expat', []],
  'png': ['libpng', files('picture/png_file.c')],
  'jpeg': ['libjpeg', files('picture/jpeg_file.c')],
  'tiff': [
    'libtiff-4',
    files(
      'tiff/geotiff.c',
      'tiff/ome_planes.c',
      'tiff/ome_xml.c',
      'tiff/tiff_imagej.c',
      'tiff/tiff_ome.c',
      'tiff/tiff_page.c',
      'tiff/tiff_reader.c',
      'tiff/tiff_series.c',
      'tiff/tiff_set.c',
      'tiff/tiff_shape.c',
      'tiff/tiff_stack.c',
      'tiff/tiff_tags.c',
      'tiff/tiff_writer.c',
    ),
  ],
}

formats_libraries = [libm, threads, tools_support_dep]
formats_defines = []
foreach option, feature : formats_features
  if option == 'bzip2' # which comes with no file for pkg-config
    found = cc.find_library('bz2', has_headers: 'bzlib.h', required: get_option(option))
  else
    found = dependency(feature[0], required: get_option(option), include_type: 'system')
  endif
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
