formats_sources = files(
  'array_reader.c',
  'array_writer.c',
  'data_files.c',
  'description.c',
  'failure.c',
  'format.c',
  'header.c',
  'metaimage.c',
  'nifti.c',
  'nifti_reader.c',
  'nifti_writer.c',
  'npy.c',
  'nrrd_reader.c',
  'nrrd_writer.c',
  'os.c',
  'raw.c',
  'reader.c',
  'samples.c',
  'source.c',
  'staged.c',
  'writer.c',
)

# By option: the library's name for pkg-config, and the sources that need it.
formats_features = {
  'zlib': ['zlib', []],
  'png': ['libpng', files('png_file.c')],
  'jpeg': ['libjpeg', files('jpeg_file.c')],
  'tiff': [
    'libtiff-4',
    files('tiff_ome.c', 'tiff_page.c', 'tiff_reader.c', 'tiff_stack.c', 'tiff_writer.c'),
  ],
}

formats_libraries = [libm, threads]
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
    c_args: strict_warnings + formats_defines + ['-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64'],
    dependencies: formats_libraries,
    include_directories: public_includes,
  ),
  include_directories: [include_directories('.'), public_includes],
)
